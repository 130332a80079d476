//! Adds a modifier of your own: `cargo run --example custom_modifier`.
//!
//! It supplies its effect alone. Holding, `enabled`, caching, undo, saving and Apply come with the role.

use nestwire::{Geometry, Kind, Modify, ROOT, Result, Run, Scene, kind};

kind! {
    /// Pushes each point toward a sphere about its object's origin.
    struct Spherify {
        /// Of that sphere.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// How much of the way each point goes.
        #[port(within(0, 1))]
        amount: f64 = 1.0,
    }
}

impl Modify for Spherify {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let radius = self.radius as f32;
        let amount = self.amount as f32;
        let pushed = mesh.positions().iter().map(|point| point.lerp(point.normalize_or_zero() * radius, amount));
        Ok(mesh.with_positions(pushed.collect())?.into())
    }
}

/// Rounds a torus, and bakes the result.
pub fn main() -> Result<()> {
    let mut kinds = nestwire::kinds();
    kinds.add(Kind::modifier::<Spherify>())?;

    let mut scene = Scene::new(kinds);
    scene.edit(|edit| {
        edit.add_with("Spherify", "round", ROOT, [("radius", 2.into())])?;
        edit.add("Torus", "ring", "round")
    })?;
    let live = scene.stats()?;
    println!("bounds under the modifier: {:?}", live.bounds);

    scene.edit(|edit| edit.apply("round"))?;
    assert_eq!(scene.stats()?, live);
    assert_eq!(scene.node("ring")?.kind().name(), "Mesh");
    Ok(())
}
