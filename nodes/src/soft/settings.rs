//! The entries of a soft body, and what they blend to on one point.

use super::presets::{Preset, WithPreset};
use nestwire_graph::{Mesh, RecordField, choice, record};

choice! {
    pub enum Aero { Simple, Lift }
}

trait Number: Copy {
    fn number(self) -> f64;
}

impl Number for f64 {
    fn number(self) -> f64 {
        self
    }
}

impl Number for bool {
    fn number(self) -> f64 {
        self.into()
    }
}

impl Number for Aero {
    fn number(self) -> f64 {
        (self == Self::Lift).into()
    }
}

const ANY: f64 = f64::INFINITY;
/// In kg/m³, of a solid that gives no density.
const WATER: f64 = 1000.0;

macro_rules! settings {
    ($($part:literal {
        $(#[doc = $about:literal] $name:ident: $type:ty = $default:expr $(=> $number:literal)?, $least:expr, $most:expr;)+
    })+) => {
        record! {
            /// The settings for one vertex group, or for all points.
            pub struct Entry {
                /// If empty, all points with the weight 1.
                group: String = String::new(),
                /// Whether a point counts with 1 minus its weight.
                invert: bool = false,
                /// Gives the physical values that the entry does not spell out.
                preset: Preset = Preset::None,
                $($(#[doc = $about] $name: $type = $default,)+)+
            }
        }

        pub const FIELDS: &[RecordField] = &[$($(RecordField {
            part: $part,
            name: stringify!($name),
            description: $about.trim_ascii(),
            range: ($least, $most),
            default: settings!(@number $default $(=> $number)?),
        },)+)+];

        /// Each field as a number, with switches and choices as shares.
        #[derive(Clone, Copy, Default)]
        pub struct Blend {
            $($(pub $name: f64,)+)+
            pub apart: Apart,
        }

        impl Blend {
            fn of(entry: &Entry) -> Self {
                Self { $($($name: entry.$name.number(),)+)+ apart: Apart::of(entry) }
            }

            /// That share of the way to the other.
            pub fn toward(&self, other: &Self, share: f64) -> Self {
                let apart = self.apart.toward(&other.apart, share);
                Self { $($($name: self.$name + (other.$name - self.$name) * share,)+)+ apart }
            }

            /// In the order of `FIELDS`.
            pub fn numbers(&self) -> [f64; FIELDS.len()] {
                [$($(self.$name,)+)+]
            }
        }
    };
    (@number $default:expr) => { $default };
    (@number $default:expr => $number:literal) => { $number };
}

settings! {
    "Material" {
        /// In kg/m² of a surface, kg/m of a curve, or kg/m³ with a `youngs_modulus`. Above 0 it replaces `mass`.
        density: f64 = 0.0, 0.0, 1e9;
        /// In N/m for a surface, or N for a curve. Above 0 it replaces `pull` and `push`.
        stretch_stiffness: f64 = 0.0, 0.0, 1e12;
        /// In N·m for a surface, or N·m² for a curve. Above 0 it replaces `bending`.
        bend_stiffness: f64 = 0.0, 0.0, 1e12;
        /// How freely a surface with a `stretch_stiffness` shears: from 0 for a film toward 1 for a net.
        weave: f64 = 0.0, 0.0, 1.0;
        /// In Pa. Above 0 it makes a closed mesh a solid.
        youngs_modulus: f64 = 0.0, 0.0, 1e12;
        /// Of a solid: from 0 for foam toward 0.5 for what keeps its volume.
        poisson_ratio: f64 = 0.3, 0.0, 0.499;
    }
    "Body" {
        /// Of each point, in kg.
        mass: f64 = 0.01, 1e-12, ANY;
        /// The rate at which velocity decays, for each second.
        friction: f64 = 0.5, 0.0, ANY;
        /// The rate of its own time.
        speed: f64 = 1.0, 0.0, 100.0;
    }
    "Goal" {
        /// From `goal_min` to `goal_max`: how strongly the input mesh pulls. A strength of 1 pins.
        goal: f64 = 0.0, 0.0, 1.0;
        /// The strength where `goal` is 0.
        goal_min: f64 = 0.0, 0.0, 1.0;
        /// The strength where `goal` is 1.
        goal_max: f64 = 1.0, 0.0, 1.0;
        /// From slack toward rigid. With this and the strength at a half, a point swings at 20 rad/s.
        goal_stiffness: f64 = 0.5, 0.0, 1.0;
        /// Of that swing, as a share of critical damping.
        goal_damping: f64 = 0.2, 0.0, ANY;
    }
    "Edges" {
        /// Against stretching: p gives 100 p / (1 - p) N/m.
        pull: f64 = 0.9, 0.0, 1.0;
        /// The same, against compression.
        push: f64 = 0.5, 0.0, 1.0;
        /// Of each spring, as a share of its critical damping.
        damp: f64 = 0.1, 0.0, ANY;
        /// The rate at which a spring's length at rest creeps to its present one, for each second.
        plastic: f64 = 0.0, 0.0, ANY;
        /// As `pull`, on the offset of a point from between two opposite neighbours.
        bending: f64 = 0.0, 0.0, 1.0;
        /// Multiplies the lengths at rest.
        length: f64 = 1.0, 0.0, 100.0;
    }
    "Quads" {
        /// Whether faces of four or more corners have springs across them.
        stiff_quads: bool = false => 0.0, 0.0, 1.0;
        /// As `pull`, for those springs.
        shear: f64 = 0.5, 0.0, 1.0;
    }
    "Air" {
        /// Simple drags along the flow. Lift presses on the face, and so also pushes across the flow.
        aero: Aero = Aero::Simple => 0.0, 0.0, 1.0;
        /// The drag coefficient. At 0 the wind does nothing.
        aero_factor: f64 = 0.0, 0.0, ANY;
    }
    "Collision" {
        /// Whether its edges also meet the edges of colliders.
        collide_edges: bool = false => 0.0, 0.0, 1.0;
        /// Whether its faces also meet the points of colliders.
        collide_faces: bool = false => 0.0, 0.0, 1.0;
    }
}

/// A value that only some entries give: its mean over those, and the share of the blend that they are.
#[derive(Clone, Copy, Default)]
pub struct Partial {
    pub mean: f64,
    pub share: f64,
}

impl Partial {
    fn new(mean: f64, is_given: bool) -> Self {
        Self { mean, share: is_given.into() }
    }

    fn toward(self, other: Self, way: f64) -> Self {
        let share = self.share + (other.share - self.share) * way;
        let own_way = if share > 0.0 { other.share * way / share } else { 0.0 };
        Self { mean: self.mean + (other.mean - self.mean) * own_way, share }
    }

    /// With zero for the other entries.
    pub fn overall(self) -> f64 {
        self.mean * self.share
    }
}

macro_rules! apart {
    ($entry:ident, $($name:ident: $mean:expr, if $is_given:expr;)+) => {
        /// The fields that another one replaces, or gives a new meaning. They blend among the entries that use them.
        #[derive(Clone, Copy, Default)]
        pub struct Apart {
            $(pub $name: Partial,)+
        }

        impl Apart {
            fn of($entry: &Entry) -> Self {
                Self { $($name: Partial::new($mean, $is_given),)+ }
            }

            fn toward(&self, other: &Self, share: f64) -> Self {
                Self { $($name: self.$name.toward(other.$name, share),)+ }
            }
        }
    };
}

apart! { entry,
    mass: entry.mass, if entry.density == 0.0 || entry.is_solid();
    pull: entry.pull, if entry.stretch_stiffness == 0.0;
    push: entry.push, if entry.stretch_stiffness == 0.0;
    bending: entry.bending, if entry.bend_stiffness == 0.0;
    weave: entry.weave, if entry.stretch_stiffness > 0.0;
    sheet_density: entry.density, if !entry.is_solid();
    solid_density: if entry.density > 0.0 { entry.density } else { WATER }, if entry.is_solid();
    youngs_modulus: entry.youngs_modulus, if entry.is_solid();
    poisson_ratio: entry.poisson_ratio, if entry.is_solid();
}

impl Entry {
    pub fn is_solid(&self) -> bool {
        self.youngs_modulus > 0.0
    }
}

impl Blend {
    pub fn goal_strength(&self) -> f64 {
        self.goal_min + self.goal * (self.goal_max - self.goal_min)
    }

    pub fn is_pinned(&self) -> bool {
        self.goal_strength() >= 1.0 - 1e-9
    }

    /// Takes the strength of its goal that share of the way to 1.
    pub fn pin(&mut self, weight: f64) {
        self.goal_min += (1.0 - self.goal_min) * weight;
        self.goal_max += (1.0 - self.goal_max) * weight;
    }
}

/// For each point, the weighted mean of the entries that apply to it, if any does.
pub fn blend(mesh: &Mesh, entries: &[WithPreset]) -> Vec<Option<Blend>> {
    let entries = entries.iter().map(|WithPreset(entry)| (entry, Blend::of(entry), mesh.group(entry.group.trim())));
    let entries = Vec::from_iter(entries);
    let of_point = |point: usize| {
        let mut mean = None::<Blend>;
        let mut sum = 0.0;
        for (entry, own, group) in &entries {
            let weight = group.map_or(f64::from(entry.group.trim().is_empty()), |group| group.get(point)[0].into());
            let weight = if entry.invert { 1.0 - weight } else { weight };
            if weight > 0.0 {
                sum += weight;
                mean = Some(mean.map_or(*own, |mean| mean.toward(own, weight / sum)));
            }
        }
        mean
    };
    (0..mesh.positions().len()).map(of_point).collect()
}
