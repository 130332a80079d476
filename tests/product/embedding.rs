//! What a program that embeds Nestwire does: kinds made at run time, and following the evaluated scene.

use crate::support::assert_has;
use nestwire::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire::glam::{DAffine3, DVec3, Vec3};
use nestwire::{
    Color, Error, EvaluatedNode, EvaluatedScene, Geometry, IndexLists, Input, Kind, KindBuilder, Mesh, Modify, Moment,
    Object, Output, Result, Run, Scene, Type, Value, choice, kind,
};
use nestwire_graph::builtin;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

choice! {
    enum Tone { Plain, Loud, Retired }
}

kind! {
    /// Uses a module, and declares that input last.
    struct Stamping {
        /// Newer than some modules.
        #[port(shadowable())]
        carry: String = String::new(),
        /// One of its choices is no longer shown.
        #[port(offering(&["Plain", "Loud"]))]
        tone: Tone = Tone::Plain,
        /// What it gets ports from.
        module: Option<Object> = None,
    }
}

impl Modify for Stamping {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        run.warn(self.carry);
        Ok(geometry.clone())
    }
}

fn with_stamping() -> Result<Scene> {
    let mut kinds = nestwire::kinds();
    kinds.add(builtin::copying::<Stamping>())?;
    let mut scene = Scene::new(kinds);
    scene.edit(|edit| {
        edit.add_with("Stamping", "stamp", "scene", [("carry", "mine".into())])?;
        edit.add("Box", "box", "stamp")
    })?;
    Ok(scene)
}

fn reopened(scene: &Scene) -> Result<Scene> {
    Scene::from_ron(&scene.to_ron(Path::new("."))?, Path::new("."), scene.kinds().clone())
}

#[test]
fn a_choice_that_is_not_offered_is_still_accepted() -> Result<()> {
    let mut scene = with_stamping()?;
    let tone = scene.kinds().get("Stamping")?.inputs().find(|input| input.name() == "tone").unwrap();
    assert_eq!(tone.choices(), ["Plain", "Loud"]);
    scene.edit(|edit| edit.set("stamp", "tone", "Retired"))?;
    assert_eq!(reopened(&scene)?.get("stamp", "tone")?, Value::Choice("Retired"));
    Ok(())
}

#[test]
fn a_parameter_keeps_its_name_beside_a_shadowable_input() -> Result<()> {
    let mut scene = with_stamping()?;
    scene.edit(|edit| {
        edit.add("Module", "part", "scene")?;
        edit.add("Parameter", "carry", "part")?;
        edit.add_with("Number", "three", "scene", [("number", 3.0.into())])?;
        edit.connect("part", "object", "stamp", "module")?;
        edit.connect("three", "value", "stamp", "carry")
    })?;
    let assert_shadowed = |scene: &mut Scene| {
        assert_eq!(scene.get("stamp", "carry"), Ok(3.0.into()));
        assert_eq!(scene.get("stamp", "own_carry"), Ok("mine".into()));
        assert_eq!(scene.evaluate().unwrap().warnings[0].message, "mine");
        assert_eq!(scene.check().unwrap(), [""; 0]);
    };
    assert_shadowed(&mut scene);
    assert_shadowed(&mut reopened(&scene)?);

    scene.edit(|edit| edit.set("carry", "label", "load"))?;
    assert_eq!(scene.get("stamp", "load")?, 3.0.into());
    assert_eq!(scene.get("stamp", "carry")?, "mine".into());
    assert!(scene.undo());
    assert_shadowed(&mut scene);
    Ok(())
}

#[test]
fn a_kind_without_an_input_that_its_role_reads_is_refused() {
    let mut kinds = nestwire::kinds();
    let refusal = kinds.add(builtin::repeating::<Stamping>()).unwrap_err();
    assert_has(&refusal.to_string(), "Stamping: a kind in its role needs an input `count`");
    assert!(kinds.add(Kind::modifier::<Stamping>()).is_ok());
}

/// A kind in each role, with names that are no literals. `runs` counts the runs of the modifier.
fn with_closures(runs: Arc<AtomicU32>) -> Result<Scene> {
    let named = |name: &str| Kind::builder(format!("My{name}"), format!("A {name} that was made at run time."));
    let float = |name: &str| Input::of_type(name.to_owned(), "A number.", Type::Float, Value::Int(1));
    let sum = named("Sum")
        .input(Input::of_type("terms", "To add.", Type::list_of(Type::Float), vec![1.0, 2.0].into())?)
        .input(Input::of_type("sign", "Of the sum.", Type::choice_of(&["Plus", "Minus"])?, "plus".into())?)
        .output(Output::of_type("sum", "Of the terms, and the frame.", Type::Float))
        .output(Output::new::<f64>("count", "Of the terms."))
        .value(|arguments, moment| {
            let terms: Vec<f64> = arguments.get("terms")?;
            let sign = if *arguments.value("sign")? == Value::Choice("Plus") { 1.0 } else { -1.0 };
            Ok(vec![(sign * terms.iter().sum::<f64>() + moment.frame()).into(), Value::Int(terms.len() as i64)])
        })?;
    let dot = named("Dot").input(float("x")?).source(|arguments, _| {
        Ok(Mesh::new(vec![Vec3::X * arguments.get::<f64>("x")? as f32], IndexLists::default())?.into())
    })?;
    let lift = named("Lift").input(float("height")?.at_least(0)).modifier(move |arguments, geometry, run| {
        runs.fetch_add(1, Relaxed);
        let lift = Vec3::Y * arguments.get::<f64>("height")? as f32;
        let mesh = run.realize(geometry)?;
        Ok(mesh.with_positions(mesh.positions().iter().map(|point| point + lift).collect())?.into())
    })?;
    let merge = named("Merge").combiner(|_, operands, run| {
        let all = Geometry::instances(operands.iter().map(|operand| (operand.clone(), DAffine3::IDENTITY)));
        Ok(run.realize(&all)?.into())
    })?;
    let mut kinds = nestwire::kinds();
    for kind in [sum, dot, lift, merge] {
        kinds.add(kind)?;
    }
    let mut scene = Scene::new(kinds);
    scene.edit(|edit| {
        edit.add("MySum", "sum", "scene")?;
        edit.add("MyLift", "lift", "scene")?;
        edit.add("MyMerge", "merge", "lift")?;
        edit.add("MyDot", "near", "merge")?;
        edit.add_with("MyDot", "far", "merge", [("x", 5.0.into())])?;
        edit.connect("sum", "sum", "lift", "height")
    })?;
    Ok(scene)
}

fn at_height(height: f64) -> Option<[DVec3; 2]> {
    Some([DVec3::new(1.0, height, 0.0), DVec3::new(5.0, height, 0.0)])
}

#[test]
fn kinds_that_are_made_at_run_time_run_only_when_their_inputs_change() -> Result<()> {
    let runs = Arc::new(AtomicU32::new(0));
    let mut scene = with_closures(runs.clone())?;
    assert_eq!(scene.stats()?.bounds, at_height(3.0));
    assert_eq!(scene.get("sum", "count")?, Value::Float(2.0));
    scene.edit(|edit| edit.set("sum", "terms", vec![2.0, 1.0]))?;
    assert_eq!(scene.evaluate()?.ran, 1);
    assert_eq!(runs.load(Relaxed), 1);
    scene.seek(4.0)?;
    assert_eq!(scene.stats()?.bounds, at_height(7.0));
    assert_eq!(runs.load(Relaxed), 2);
    Ok(())
}

#[test]
fn kinds_that_are_made_at_run_time_are_undone_saved_and_applied() -> Result<()> {
    let mut scene = with_closures(Arc::default())?;
    scene.edit(|edit| edit.set("sum", "sign", "Minus"))?;
    assert_has(&reopened(&scene)?.evaluate()?.errors[0].message, "`height` must be at least 0");
    assert!(scene.undo());
    assert_eq!(reopened(&scene)?.stats()?.bounds, at_height(3.0));

    assert_eq!(scene.edit(|edit| edit.apply("lift"))?, ["lift", "merge"]);
    assert_eq!(scene.node("near")?.kind().name(), "Mesh");
    assert_eq!(scene.stats()?.bounds, at_height(3.0));
    assert!(scene.undo());
    assert_eq!(scene.node("near")?.kind().description(), "A Dot that was made at run time.");
    assert_eq!(scene.check()?, [""; 0]);
    Ok(())
}

#[test]
fn a_faulty_declaration_at_run_time_is_refused() {
    let refusal = |builder: KindBuilder| builder.source(|_, _| Ok(Geometry::default())).unwrap_err().to_string();
    let fine = || Kind::builder("Fine", "");
    assert_has(&refusal(Kind::builder("", "")), "is no name");
    assert_has(&refusal(fine().input(Input::new("a.b", "", 1.0))), "without a dot");
    assert_has(&refusal(fine().input(Input::new("position", "", 1.0))), "`position` is taken");
    assert_has(&refusal(fine().input(Input::new("tone", "", Tone::Plain).offering(&["Soft"]))), "offers `Soft`");
    assert_has(&refusal(fine().output(Output::new::<f64>("value", ""))), "only value nodes");
    assert!(Input::of_type("size", "", Type::Float, "large".into()).is_err());
    assert!(Input::of_type("size", "", Type::Float, f64::NAN.into()).is_err());
    assert!(Type::choice_of(&[]).is_err());
}

#[test]
fn a_faulty_closure_fails_only_its_node() -> Result<()> {
    let declared = Kind::builder("Faulty", "").input(Input::new("how", "", 0)).output(Output::new::<f64>("value", ""));
    let mut kinds = nestwire::kinds();
    kinds.add(declared.value(|arguments, _| match arguments.get("how")? {
        0 => Ok(Vec::new()),
        1 => Ok(vec!["text".into()]),
        2 => Ok(vec![arguments.value("hwo")?.clone()]),
        3 => Err(Error::refused("on purpose")),
        _ => panic!("by mistake"),
    })?)?;
    let mut scene = Scene::new(kinds);
    scene.edit(|edit| edit.add("Faulty", "faulty", "scene"))?;
    let causes = ["0 values for 1 outputs", "expected Float", "did you mean `how`", "on purpose", "by mistake"];
    for (how, cause) in (0..).zip(causes) {
        scene.edit(|edit| edit.set("faulty", "how", Value::Int(how)))?;
        assert_has(&scene.evaluate()?.errors[0].message, cause);
    }
    Ok(())
}

/// What has changed since `last`, which then catches up.
fn news(scene: &mut Scene, last: &mut EvaluatedScene) -> Result<String> {
    let now = EvaluatedScene::of(scene)?;
    let changes = now.changes_since(last);
    let mut words = Vec::new();
    let mut tell =
        |what, nodes: &[&EvaluatedNode]| words.extend(nodes.iter().map(|node| format!("{what} {}", node.id)));
    tell("added", &changes.added);
    tell("removed", &changes.removed);
    tell("moved", &changes.moved);
    tell("geometry", &changes.new_geometry);
    tell("material", &changes.new_material);
    assert_eq!(changes.is_empty(), words.is_empty());
    *last = now;
    Ok(words.join(", "))
}

#[test]
fn a_program_learns_what_has_changed_since_it_last_looked() -> Result<()> {
    let mut scene = Scene::new(nestwire::kinds());
    let mut last = EvaluatedScene::default();
    scene.edit(|edit| {
        edit.add("Group", "cart", "scene")?;
        edit.add("Box", "load", "cart")?;
        edit.add("Sphere", "ball", "scene")
    })?;
    assert_eq!(news(&mut scene, &mut last)?, "added cart, added load, added ball");
    assert_eq!(news(&mut scene, &mut last)?, "");

    scene.edit(|edit| edit.set("cart", "position", [1.0, 0.0, 0.0]))?;
    assert_eq!(news(&mut scene, &mut last)?, "moved cart, moved load");
    scene.edit(|edit| edit.set("load", "size", 3.0))?;
    scene.edit(|edit| edit.set("ball", "material", Color::BLACK))?;
    assert_eq!(news(&mut scene, &mut last)?, "geometry load, material ball");

    scene.edit(|edit| edit.set("cart", "visible", false))?;
    assert_eq!(news(&mut scene, &mut last)?, "removed cart, removed load");
    scene.edit(|edit| edit.remove("ball"))?;
    assert_eq!(news(&mut scene, &mut last)?, "removed ball");
    assert!(scene.undo());
    assert_eq!(news(&mut scene, &mut last)?, "added ball");

    scene.edit(|edit| {
        edit.add("Time", "time", "scene")?;
        edit.connect("time", "frame", "ball", "position")
    })?;
    assert_eq!(news(&mut scene, &mut last)?, "");
    scene.seek(2.0)?;
    assert_eq!(news(&mut scene, &mut last)?, "moved ball");
    Ok(())
}

#[test]
fn an_option_for_fields_is_refused_where_it_would_do_nothing() {
    let with = |input| Kind::builder("Faulty", "").input(input);
    let place = Input::new("place", "", FieldInput::all(DVec3::ZERO));
    let modifier = with(place.or_else(Implicit::Position)).modifier(|_, geometry, _| Ok(geometry.clone()));
    assert_has(&modifier.unwrap_err().to_string(), "`place` has `or_else`, which needs `Kind::field`");
    let value = with(Input::new("number", "", 1.0).lifting()).value(|_, _| Ok(Vec::new()));
    assert_has(&value.unwrap_err().to_string(), "`number` has `lifting`");

    kind! {
        /// Would read a field through a plain number.
        struct Flat {
            /// No `FieldInput`.
            #[port(or_else(Implicit::Index))]
            number: f64 = 0.0,
        } -> {
            /// Zero.
            value: f64,
        }
    }
    impl MakeField for Flat {
        fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
            Ok(Kernel::new(|_, outputs| outputs.fill(|_| 0.0_f32)))
        }
    }
    assert_has(&nestwire::kinds().add(Kind::function::<Flat>()).unwrap_err().to_string(), "must be a `FieldInput`");
}
