//! Materials by name. The figures are typical ones, and real samples vary by a factor of several.

use super::settings::Entry;
use nestwire_graph::{PortType, Record, Type, Value, choice};

choice! {
    pub enum Preset { None, Silk, Cotton, Denim, Leather, Rubber, Rope, Jelly, Muscle }
}

/// A sheet or a curve: its density, its stretch stiffness, its bend stiffness and its weave.
fn thin(density: f64, stretch_stiffness: f64, bend_stiffness: f64, weave: f64) -> Entry {
    Entry { density, stretch_stiffness, bend_stiffness, weave, ..Entry::default() }
}

fn solid(density: f64, youngs_modulus: f64, poisson_ratio: f64) -> Entry {
    Entry { density, youngs_modulus, poisson_ratio, ..Entry::default() }
}

impl Preset {
    fn entry(self) -> Entry {
        match self {
            Self::None => Entry::default(),
            Self::Silk => thin(0.05, 100.0, 1e-6, 0.99),
            Self::Cotton => thin(0.15, 400.0, 2e-5, 0.97),
            Self::Denim => thin(0.4, 1500.0, 3e-4, 0.95),
            Self::Leather => thin(0.9, 10_000.0, 2e-3, 0.5),
            // A millimetre thick.
            Self::Rubber => thin(1.1, 1500.0, 1.5e-4, 0.0),
            // A centimetre thick.
            Self::Rope => thin(0.06, 20_000.0, 2e-4, 0.0),
            Self::Jelly => solid(1050.0, 5000.0, 0.45),
            Self::Muscle => solid(1060.0, 30_000.0, 0.45),
        }
    }
}

/// An entry that has its preset's value for each field which it does not spell out.
#[derive(Clone, Debug, Default)]
pub struct WithPreset(pub Entry);

impl PortType for WithPreset {
    const TYPE: Type = Entry::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        let own = Entry::from_record(value)?;
        let preset = own.preset.entry();
        // A sheet's figures would be wrong by a thousand times for a solid.
        if own.is_solid() && !preset.is_solid() {
            return Some(Self(own));
        }
        let (Value::Record(of_preset), Value::Record(given)) = (preset.to_record(), value) else { return None };
        Entry::from_record(&Value::Record([&of_preset[..], given].concat().into())).map(Self)
    }

    fn into_value(self) -> Value {
        self.0.into_value()
    }

    fn record_defaults() -> Option<Value> {
        Entry::record_defaults()
    }
}

/// What an entry of a SoftBody's `settings` comes to, for an editor to show.
pub struct InEffect {
    /// The entry with all its fields, and its preset's values among them.
    pub entry: Value,
    /// The fields that do nothing in it.
    pub unused: Vec<&'static str>,
}

/// `None` for a value that is no such entry.
pub fn in_effect(entry: &Value) -> Option<InEffect> {
    let WithPreset(entry) = entry.to()?;
    let rules: [(bool, &[&str]); 6] = [
        (entry.density > 0.0 || entry.is_solid(), &["mass"]),
        (entry.stretch_stiffness > 0.0 || entry.is_solid(), &["pull", "push"]),
        (entry.bend_stiffness > 0.0 || entry.is_solid(), &["bending"]),
        (entry.stretch_stiffness == 0.0, &["weave"]),
        (entry.is_solid(), &["stiff_quads", "shear"]),
        (!entry.is_solid(), &["poisson_ratio"]),
    ];
    let unused = rules.into_iter().filter(|(holds, _)| *holds).flat_map(|(_, names)| names).copied().collect();
    Some(InEffect { entry: entry.to_whole_record(), unused })
}
