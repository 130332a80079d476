//! Bounds what markers add. `usvg` copies one to each vertex of a path, and the paths in it may have markers too.

use super::styles::Styles;
use super::{DEEPEST, Ids, used_id};
use crate::model::ELEMENTS_IN_A_NODE;
use nestwire_graph::{Result, within_limit};
use svgtypes::{FuncIRI, PathParser, PointsParser};
use usvg::roxmltree::{Document, Node as Element};

const PLACES: [&str; 3] = ["marker-start", "marker-mid", "marker-end"];

/// The ids of the markers at those places.
type Markers<'a> = [Option<&'a str>; 3];

struct Count<'a, 'input> {
    styles: &'a Styles<'a>,
    ids: &'a Ids<'a, 'input>,
    /// The elements that lead to the one that is being counted.
    trail: Vec<Element<'a, 'input>>,
    total: u64,
    limit: u64,
}

pub fn check<'a>(document: &'a Document, styles: &'a Styles, ids: &'a Ids, limit: u64) -> Result<()> {
    if !document.descendants().any(|element| element.tag_name().name() == "marker") {
        return Ok(());
    }
    let mut count = Count { styles, ids, trail: Vec::new(), total: 0, limit };
    // These are drawn from within <defs> too.
    let paints = document.descendants().filter(|own| ["clipPath", "mask", "pattern"].contains(&own.tag_name().name()));
    for top in paints.chain([document.root_element()]) {
        count.add(top, count.inherited_by(top), 1).map_err(|error| error.at("its shapes with their markers"))?;
    }
    Ok(())
}

fn vertex_count(element: Element) -> u64 {
    let given = |name| element.attribute(name).unwrap_or_default();
    let count = match element.tag_name().name() {
        "path" => PathParser::from(given("d")).take_while(Result::is_ok).count(),
        "polygon" | "polyline" => PointsParser::from(given("points")).count(),
        "circle" | "ellipse" | "line" | "rect" => 4,
        _ => 0,
    };
    count as u64
}

impl<'a, 'input> Count<'a, 'input> {
    fn markers_of(&self, element: Element<'a, 'input>, mut markers: Markers<'a>) -> Markers<'a> {
        for (name, value) in self.styles.properties(element) {
            for (place, marker) in PLACES.into_iter().zip(&mut markers) {
                if (name == place || name == "marker") && value != "inherit" {
                    *marker = FuncIRI::from_str(value).ok().map(|link| link.0);
                }
            }
        }
        markers
    }

    fn inherited_by(&self, element: Element<'a, 'input>) -> Markers<'a> {
        let above = Vec::from_iter(element.ancestors().skip(1));
        above.into_iter().rfold([None; 3], |outer, own| self.markers_of(own, outer))
    }

    /// Counts an element that is drawn so many `times`.
    fn add(&mut self, element: Element<'a, 'input>, inherited: Markers<'a>, times: u64) -> Result<()> {
        // `usvg` breaks circles, and refuses what is too deep.
        if times == 0 || self.trail.contains(&element) || self.trail.len() > DEEPEST {
            return Ok(());
        }
        let vertices = vertex_count(element);
        self.total = self.total.saturating_add(times.saturating_mul(vertices + ELEMENTS_IN_A_NODE));
        within_limit(self.total, self.limit)?;

        self.trail.push(element);
        let markers = self.markers_of(element, inherited);
        for (id, places) in markers.into_iter().zip([vertices.min(1), vertices.saturating_sub(2), vertices.min(1)]) {
            let Some(&marker) = id.and_then(|id| self.ids.get(id)) else { continue };
            self.add(marker, self.inherited_by(marker), times.saturating_mul(places))?;
        }
        let is_drawn = |child: &Element| child.is_element() && !["defs", "marker"].contains(&child.tag_name().name());
        let used = used_id(element).and_then(|id| self.ids.get(id).copied());
        for inner in element.children().filter(is_drawn).chain(used) {
            self.add(inner, markers, times)?;
        }
        self.trail.pop();
        Ok(())
    }
}
