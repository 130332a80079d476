//! Drawings as outlines in XY, each in a Fill. `usvg` resolves styles, units, shapes and `use`.

mod flatten;
mod markers;
mod paint;
mod shapes;
mod stroke;
mod styles;

use crate::model::{Model, ModelNode};
use crate::side_file::SourceFile;
use crate::text;
use nestwire_graph::{Error, Result};
use quick_xml::events::Event;
use rustc_hash::FxHashMap;
use shapes::Clip;
use styles::Styles;
use svgtypes::{Length, PathParser, PathSegment};
use usvg::roxmltree::{Document, Node as Element, ParsingOptions};
use usvg::{BlendMode, Group, ImageHrefResolver, Node, Options, Resolvers, Transform, Tree};

/// Of elements within elements.
const DEEPEST: usize = 1000;

type Ids<'a, 'input> = FxHashMap<&'a str, Element<'a, 'input>>;

struct Reader {
    model: Model,
    /// What a drawing program calls an element, by its id.
    labels: FxHashMap<String, String>,
    /// By their colours in sRGB.
    materials: FxHashMap<[u8; 4], usize>,
    /// The points and nodes so far, and the most that there may be.
    elements: u64,
    limit: u64,
}

/// What a shape gets from the groups around it.
#[derive(Clone)]
struct Surroundings {
    parent: Option<usize>,
    /// To the page. `usvg` has this too, but gets it wrong within a `use` of a symbol.
    transform: Transform,
    opacity: f64,
    clips: Vec<Clip>,
}

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    crate::guard::guarded(|| read_text(text::decode(bytes).trim_start(), file.element_limit()))
}

fn read_text(text: &str, limit: u64) -> Result<Model> {
    check_depth(text)?;
    let document = parse(text)?;
    if !document.root_element().has_tag_name("svg") {
        return Err(Error::format("it is no SVG: its root is no <svg>"));
    }
    document.descendants().try_for_each(check_size)?;
    let styles = Styles::of(&document);
    let ids = Ids::from_iter(document.descendants().filter_map(|element| Some((element.attribute("id")?, element))));
    markers::check(&document, &styles, &ids, limit)?;
    let tree = match styles.without_unknown_colors(&document) {
        Some(edited) => resolve(&parse(&edited)?)?,
        None => resolve(&document)?,
    };
    let mut reader = Reader {
        model: Model::default(),
        labels: FxHashMap::default(),
        materials: FxHashMap::default(),
        elements: 0,
        limit,
    };
    reader.look_over(&document, &ids);
    styles.name_what_is_not_understood(&document, &mut reader.model);
    reader.add_children(
        tree.root(),
        &Surroundings { parent: None, transform: Transform::identity(), opacity: 1.0, clips: Vec::new() },
    )?;
    Ok(reader.model)
}

fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
        .map_err(|cause| Error::format(format_args!("it is no SVG, or is cut short: {cause}")))
}

fn resolve(document: &Document) -> Result<Tree> {
    // No image is opened, let alone fetched.
    let image_href =
        ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    Tree::from_xmltree(document, &Options::default(), &Resolvers { image_href }).map_err(Error::format)
}

/// That of the element which a `use` draws.
fn used_id<'a>(element: Element<'a, '_>) -> Option<&'a str> {
    let link = element.attributes().find(|own| own.name() == "href" && element.tag_name().name() == "use")?;
    link.value().trim().strip_prefix('#')
}

/// The XML parser recurses.
fn check_depth(text: &str) -> Result<()> {
    let mut depth = 0_usize;
    let mut reader = quick_xml::Reader::from_str(text);
    // Any other fault is left to that parser, which tells the line.
    while let Ok(event) = reader.read_event() {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => break,
            _ => {}
        }
        if depth > DEEPEST {
            return Err(Error::format(format_args!("it is nested more than {DEEPEST} levels deep")));
        }
    }
    Ok(())
}

/// An arc is made of more curves the larger it is, up to millions.
fn check_size(element: Element) -> Result<()> {
    const FARTHEST: f64 = 1e9;
    let reach = |segment| match segment {
        PathSegment::EllipticalArc { rx, ry, x, y, .. } => [rx, ry, x, y],
        PathSegment::MoveTo { x, y, .. }
        | PathSegment::LineTo { x, y, .. }
        | PathSegment::CurveTo { x, y, .. }
        | PathSegment::SmoothCurveTo { x, y, .. }
        | PathSegment::Quadratic { x, y, .. }
        | PathSegment::SmoothQuadratic { x, y, .. } => [x, y, 0.0, 0.0],
        PathSegment::HorizontalLineTo { x: along, .. } | PathSegment::VerticalLineTo { y: along, .. } => [along; 4],
        PathSegment::ClosePath { .. } => [0.0; 4],
    };
    let in_path = PathParser::from(element.attribute("d").unwrap_or_default()).map_while(Result::ok).flat_map(reach);
    let radii = ["r", "rx", "ry"].into_iter().filter_map(|name| element.attribute(name)?.parse::<Length>().ok());
    if in_path.chain(radii.map(|radius| radius.number)).any(|number| number.abs() > FARTHEST) {
        let line = element.document().text_pos_at(element.range().start).row;
        return Err(Error::format(format_args!("line {line}: a shape reaches further than {FARTHEST} units")));
    }
    Ok(())
}

impl Reader {
    /// For what `usvg` does not pass on.
    fn look_over(&mut self, document: &Document, ids: &Ids) {
        for element in document.descendants().filter(|node| node.is_element()) {
            let label = element.attributes().find(|own| ["label", "data-name"].contains(&own.name()));
            self.labels.extend(element.attribute("id").zip(label).map(|(id, label)| (id.into(), label.value().into())));
            self.name_faults(element, ids);
            match element.tag_name().name() {
                "text" | "flowRoot" => {
                    self.model.warn("its text was left out: turn it into paths first, or use a Text node")
                }
                // Illustrator keeps its own data so, beside the drawing.
                "foreignObject" if element.has_attribute("requiredExtensions") => {}
                name @ ("image" | "foreignObject" | "animate" | "animateTransform" | "animateMotion" | "set") => {
                    self.model.warn_of("these elements were left out: {}", name);
                }
                _ => {}
            }
        }
    }

    fn name_faults(&mut self, element: Element, ids: &Ids) {
        let name = element.tag_name().name();
        let given = |wanted: &str| element.attributes().find(|own| own.name() == wanted).map(|own| own.value());
        let fault = match name {
            "use" if given("href").is_some_and(|target| !target.trim().starts_with('#')) => "uses another file",
            "use" if used_id(element).is_some_and(|id| !ids.contains_key(id)) => "names an id that is not there",
            "path" if PathParser::from(given("d").unwrap_or_default()).any(|own| own.is_err()) => {
                "has a fault in its `d`"
            }
            "rect" if given("width").is_none() => "has no `width`",
            "circle" if given("r").is_none() => "has no `r`",
            _ => return,
        };
        self.model.warn(format!("a <{name}> {fault}, so it was left out in whole or in part"));
    }

    fn name_of(&self, id: &str, kind: &str) -> String {
        self.labels.get(id).map_or(if id.is_empty() { kind } else { id }, String::as_str).into()
    }

    fn add_children(&mut self, group: &Group, around: &Surroundings) -> Result<()> {
        for child in group.children() {
            match child {
                Node::Group(inner) => self.add_group(inner, around)?,
                Node::Path(path) if path.is_visible() => self.add_path(path, around)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add_group(&mut self, group: &Group, around: &Surroundings) -> Result<()> {
        let lost = [
            ("masks", group.mask().is_some()),
            ("filters", !group.filters().is_empty()),
            ("blend modes", group.blend_mode() != BlendMode::Normal),
        ];
        for (what, _) in lost.into_iter().filter(|(_, is_used)| *is_used) {
            self.model.warn(format!("its {what} were left out, and what they act on is drawn without them"));
        }
        let mut inside = around.clone();
        inside.transform = around.transform.pre_concat(group.transform());
        inside.opacity *= f64::from(group.opacity().get());
        for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
            inside.clips.push(self.clip(clip, inside.transform)?);
        }
        // `usvg` makes groups of its own, for the view box and around a shape with a transform.
        let is_made_up =
            group.id().is_empty() && (group.children().len() < 2 || around.parent.is_none() && self.model.is_empty());
        let is_around_one_shape = matches!(group.children(), [Node::Path(path)] if path.id() == group.id());
        if group.has_children() && !is_made_up && !is_around_one_shape {
            inside.parent =
                Some(self.model.add(ModelNode::new("Group", &self.name_of(group.id(), "group")).within(around.parent)));
        }
        self.add_children(group, &inside)
    }
}
