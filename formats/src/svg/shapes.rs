//! The nodes of one path: a Fill for its inside, another for the outline of its stroke, and what clips those.

use super::flatten::{Polyline, polylines, to_scene};
use super::{Reader, Surroundings, stroke};
use crate::model::{ELEMENTS_IN_A_NODE, Model, ModelNode};
use nestwire_graph::{IndexLists, Mesh, Result, within_limit};
use std::rc::Rc;
use usvg::{ClipPath, FillRule, Node, PaintOrder, Path, Transform};

/// Closed curves, and what of them is inside.
pub struct Region {
    outlines: Mesh,
    rule: &'static str,
}

/// What lies in any of its regions is kept.
pub type Clip = Rc<[Region]>;

fn rule_of(path: &Path) -> &'static str {
    if path.fill().is_some_and(|fill| fill.rule() == FillRule::EvenOdd) { "EvenOdd" } else { "NonZero" }
}

/// Whether a clip is one upright rectangle that a mesh lies within, as the page is that many drawings are clipped to.
fn leaves_whole(clip: &Clip, mesh: &Mesh) -> bool {
    let [Region { outlines, .. }] = &**clip else { return false };
    let [low, high] = outlines.bounds();
    let slack = 1e-5 * low.distance(high);
    let is_upright = |side: &[u32]| {
        let step = outlines.positions()[side[1] as usize] - outlines.positions()[side[0] as usize];
        step.x.abs().min(step.y.abs()) <= slack
    };
    let [own_low, own_high] = mesh.bounds();
    let is_rectangle = outlines.positions().len() == 4 && outlines.lines().corners().windows(2).all(is_upright);
    is_rectangle && own_low.cmpge(low - slack).all() && own_high.cmple(high + slack).all()
}

impl Reader {
    fn spend(&mut self, mesh: &Mesh) -> Result<()> {
        self.elements += mesh.positions().len() as u64 + ELEMENTS_IN_A_NODE;
        within_limit(self.elements, self.limit)
    }

    fn curves(&mut self, polylines: &[Polyline]) -> Result<Mesh> {
        let mut positions = Vec::new();
        let mut lines = IndexLists::default();
        for Polyline { points, is_closed } in polylines {
            let first = positions.len() as u32;
            positions.extend(points.iter().map(|point| point.as_vec2().extend(0.0)));
            lines.push((first..positions.len() as u32).chain(is_closed.then_some(first)));
        }
        let mesh = Mesh::with_lines(positions, IndexLists::default(), lines)?;
        self.spend(&mesh)?;
        Ok(mesh)
    }

    fn region(
        &mut self,
        path: &usvg::tiny_skia_path::Path,
        transform: Transform,
        rule: &'static str,
    ) -> Result<Option<Region>> {
        let mut rings = polylines(path, to_scene(transform));
        rings.retain(Polyline::encloses_anything);
        for ring in &mut rings {
            ring.is_closed = true;
        }
        Ok(if rings.is_empty() { None } else { Some(Region { outlines: self.curves(&rings)?, rule }) })
    }

    /// `transform` is that of what it clips.
    pub fn clip(&mut self, clip: &ClipPath, transform: Transform) -> Result<Clip> {
        let mut regions = Vec::new();
        let mut waiting = vec![(clip.root(), transform.pre_concat(clip.transform()))];
        while let Some((group, transform)) = waiting.pop() {
            if group.clip_path().is_some() {
                self.model.warn("the clipping of shapes within a clip path was left out");
            }
            for child in group.children() {
                match child {
                    Node::Group(inner) => waiting.push((inner, transform.pre_concat(inner.transform()))),
                    Node::Path(path) if path.is_visible() => {
                        regions.extend(self.region(path.data(), transform, rule_of(path))?)
                    }
                    _ => {}
                }
            }
        }
        Ok(regions.into())
    }

    pub fn add_path(&mut self, path: &Path, around: &Surroundings) -> Result<()> {
        let name = self.name_of(path.id(), "shape");
        let is_stroke_first = path.paint_order() == PaintOrder::StrokeAndFill;
        if is_stroke_first {
            self.add_stroke(path, &name, around)?;
        }
        if let Some(fill) = path.fill()
            && let Some(region) = self.region(path.data(), around.transform, rule_of(path))?
            && let Some(material) = self.material(fill.paint(), around.opacity * f64::from(fill.opacity().get()))
        {
            self.add_fill(&name, &region, material, around)?;
        }
        if !is_stroke_first {
            self.add_stroke(path, &name, around)?;
        }
        Ok(())
    }

    fn add_stroke(&mut self, path: &Path, name: &str, around: &Surroundings) -> Result<()> {
        const MOST_DASHES: u64 = 10_000;
        let Some(stroke) = path.stroke() else { return Ok(()) };
        let is_dashed = stroke::dash_count(path.data(), stroke) <= MOST_DASHES;
        if !is_dashed {
            self.model.warn(format!("a stroke of more than {MOST_DASHES} dashes was made solid"));
        }
        let Some(material) = self.material(stroke.paint(), around.opacity * f64::from(stroke.opacity().get())) else {
            return Ok(());
        };
        if let Some(outline) = stroke::outline(path.data(), stroke, is_dashed)
            && let Some(region) = self.region(&outline, around.transform, "NonZero")?
        {
            self.add_fill(&format!("{name} stroke"), &region, material, around)?;
        }
        // A Sweep wants the line that the pen has followed.
        let centre = self.curves(&polylines(path.data(), to_scene(around.transform)))?;
        self.model.add(
            ModelNode::mesh(&format!("{name} path"), centre.into(), &[]).with("visible", false).within(around.parent),
        );
        Ok(())
    }

    fn add_fill(&mut self, name: &str, region: &Region, material: usize, around: &Surroundings) -> Result<()> {
        if around.clips.iter().any(|clip| clip.is_empty()) {
            return Ok(());
        }
        let fill = ModelNode { wires: vec![("material", material, "material")], ..ModelNode::new("Fill", name) };
        let mut holder = self.model.add(fill.with("rule", region.rule).within(around.parent));
        let clips = Vec::from_iter(around.clips.iter().filter(|clip| !leaves_whole(clip, &region.outlines)));
        let boolean = |name: &str, operation, rule| {
            ModelNode::new("CurveBoolean", name).with("operation", operation).with("rule", rule)
        };
        if !clips.is_empty() {
            holder =
                self.model.add(boolean(&format!("{name} clipped"), "Intersection", region.rule).within(Some(holder)));
        }
        self.model
            .add(ModelNode::mesh(&format!("{name} outline"), region.outlines.clone().into(), &[]).within(Some(holder)));
        for clip in clips {
            // A union gives outlines that every rule reads alike.
            let unite =
                |model: &mut Model, rule, holder| model.add(boolean("clip", "Union", rule).within(Some(holder)));
            let is_plain = matches!(&**clip, [only] if only.rule == region.rule);
            let union = if is_plain { holder } else { unite(&mut self.model, clip[0].rule, holder) };
            for Region { outlines, rule } in clip.iter() {
                self.spend(outlines)?;
                let holder = if *rule == clip[0].rule { union } else { unite(&mut self.model, rule, union) };
                self.model.add(ModelNode::mesh("clip outline", outlines.clone().into(), &[]).within(Some(holder)));
            }
        }
        Ok(())
    }
}
