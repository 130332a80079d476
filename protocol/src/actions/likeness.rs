//! Whether an action has left the picture as it was, in whatever order and under whatever ids it is drawn.

use glam::DVec3;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Counts, Edit, Error, EvaluatedScene, Result};

/// Beyond this, only the counts are compared.
const MOST_COPIES_COMPARED: u64 = 200_000;

/// Runs `change`, and refuses it with that hint if anything then stands elsewhere or has another colour.
pub fn keeping_picture<T>(edit: &mut Edit, hint: &str, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
    let before = Likeness::of(&edit.picture()?);
    edit.all_or_nothing(|edit| {
        let answer = change(edit)?;
        if !before.matches(&Likeness::of(&edit.picture()?)) {
            return Err(Error::refused(format_args!("that would change the picture: {hint}")));
        }
        Ok(answer)
    })
}

struct Likeness {
    counts: Counts,
    /// One number for each copy, made of where it stands and its colour, in ascending order.
    marks: Vec<f64>,
}

impl Likeness {
    fn of(evaluated: &EvaluatedScene) -> Self {
        let counts = evaluated.counts();
        let mut marks = Vec::new();
        if counts.objects <= MOST_COPIES_COMPARED {
            marks.extend(evaluated.items.iter().flat_map(|item| item.copies()).map(|copy| mark_of(&copy)));
            marks.sort_by(f64::total_cmp);
        }
        Self { counts, marks }
    }

    fn matches(&self, other: &Self) -> bool {
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * (1.0 + a.abs()) || !a.is_finite();
        self.counts == other.counts && self.marks.iter().zip(&other.marks).all(is_near)
    }
}

/// A weighted sum, which unlike a hash changes little with rounding. The weights only need to be unlike each other.
fn mark_of(copy: &MeshCopy) -> f64 {
    const FADING: f64 = 0.83;
    const AXIS_WEIGHTS: DVec3 = DVec3::new(1.0, 0.71, 0.57);
    let points = copy.mesh.positions();
    let samples = [0, points.len() / 3, points.len() / 2, points.len() - 1]
        .map(|point| copy.matrix.transform_point3(points[point].as_dvec3()));
    let color = copy.material(0).map_or(DVec3::NEG_ONE, |material| DVec3::from_slice(&material.base_color.0));
    samples.into_iter().chain([color]).fold(0.0, |mark, vector| mark * FADING + vector.dot(AXIS_WEIGHTS))
}
