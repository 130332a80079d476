//! Large documents, and single edits in them: `cargo bench`. `docs/performance.md` has the current figures.

use nestwire::{Edit, ROOT, Result, Scene};
use std::path::Path;
use std::time::{Duration, Instant};

type Build = fn(&mut Edit, usize) -> Result<()>;

fn main() -> Result<()> {
    first_evaluation()?;
    println!("| Document | Build | Evaluate | Apply | Save | Open |\n|---|---|---|---|---|---|");
    life_cycle("A chain of 100,000 wires", chain, 100_000)?;
    life_cycle("A tree 10,000 deep", deep, 10_000)?;
    life_cycle("A holder of 100,000 boxes", wide, 100_000)?;
    life_cycle("100,000 instances of one module", instanced, 100_000)?;

    println!("\n| One edit, then `evaluate` | Median |\n|---|---|");
    edits("Move one of 100 boxes in a holder", wide, 100, "n50", "position")?;
    edits("Move one of 100,000 boxes in a holder", wide, 100_000, "n50", "position")?;
    edits("Turn the root of 111,111 groups", bushy, 111_111, "top", "rotation")?;
    edits("Change the head of 1,000 math nodes", chain, 1000, "n0", "a")?;
    edits("Change the trunk of a tree of depth 20", recursive, 20, "tree", "length")?;
    edits("Move one of 100,000 instances", instanced, 100_000, "n50", "position")?;
    edits("Change the module of 100,000 instances", instanced, 100_000, "box", "size")
}

/// It comes first, so that the peak of the process is its own.
fn first_evaluation() -> Result<()> {
    let mut scene = scene_of(recursive, 20)?;
    let started = Instant::now();
    scene.evaluate()?;
    let spent = started.elapsed();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    let branches = scene.stats()?.counts.objects;
    println!("A tree of depth 20, with {branches} branches: {spent:.2?} to evaluate; the process peaked at {peak}\n");
    Ok(())
}

/// Each level is shorter than the one before, by a parameter, so each has a mesh of its own.
fn recursive(edit: &mut Edit, depth: usize) -> Result<()> {
    edit.add("Module", "branch", ROOT)?;
    edit.add_with("Parameter", "length", "branch", [("default", 1.into())])?;
    edit.add_with("Expression", "shorter", "branch", [("formula", "0.8 * a".into())])?;
    edit.add_with("Expression", "tip", "branch", [("formula", "vec(0, a, 0)".into())])?;
    edit.add("Box", "wood", "branch")?;
    [("shorter", "a"), ("tip", "a"), ("wood", "size")]
        .into_iter()
        .try_for_each(|(node, input)| edit.connect("length", "value", node, input))?;
    for (side, angle) in [("left", 25.0), ("right", -30.0)] {
        edit.add_with("Instance", side, "branch", [("rotation", [0.0, 90.0, angle].into())])?;
        edit.connect("branch", "object", side, "module")?;
        edit.connect("shorter", "value", side, "length")?;
        edit.connect("tip", "vector", side, "position")?;
    }
    edit.add_with("Instance", "tree", "top", [("depth", (depth as u32).into())])?;
    edit.connect("branch", "object", "tree", "module")
}

fn instanced(edit: &mut Edit, size: usize) -> Result<()> {
    edit.add("Module", "crate", ROOT)?;
    edit.add("Box", "box", "crate")?;
    tree(edit, "Instance", size, |_| None)?;
    (0..size).try_for_each(|index| edit.connect("crate", "object", &id(index), "module"))
}

fn id(index: usize) -> String {
    format!("n{index}")
}

fn chain(edit: &mut Edit, size: usize) -> Result<()> {
    (0..size).try_for_each(|index| edit.add_with("Math", &id(index), "top", [("b", 1.into())]))?;
    (1..size).try_for_each(|index| edit.connect(&id(index - 1), "value", &id(index), "a"))?;
    edit.add("Box", "box", "top")?;
    edit.connect(&id(size - 1), "value", "box", "size")
}

fn tree(edit: &mut Edit, kind: &str, size: usize, holder_of: impl Fn(usize) -> Option<usize>) -> Result<()> {
    (0..size).try_for_each(|index| {
        edit.add_with(
            kind,
            &id(index),
            &holder_of(index).map_or("top".into(), id),
            [("position", [index as f64, 1.0, 0.0].into())],
        )
    })
}

fn deep(edit: &mut Edit, size: usize) -> Result<()> {
    tree(edit, "Box", size, |index| index.checked_sub(1))
}

fn wide(edit: &mut Edit, size: usize) -> Result<()> {
    tree(edit, "Box", size, |_| None)
}

fn bushy(edit: &mut Edit, size: usize) -> Result<()> {
    tree(edit, "Group", size - 1, |index| (index / 10).checked_sub(1))
}

/// Everything is held by one Transform, `top`.
fn scene_of(build: Build, size: usize) -> Result<Scene> {
    let mut scene = Scene::new(nestwire::kinds());
    scene.edit(|edit| {
        edit.add_with("Transform", "top", ROOT, [("rotation", [0.0, 20.0, 0.0].into())])
            .and_then(|()| build(edit, size))
    })?;
    Ok(scene)
}

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    work().inspect(|_| times.push(start.elapsed()))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

fn life_cycle(title: &str, build: Build, size: usize) -> Result<()> {
    let [mut building, mut evaluating, mut applying, mut saving, mut opening] = [const { Vec::new() }; 5];
    for _ in 0..3 {
        let mut scene = timed(&mut building, || scene_of(build, size))?;
        timed(&mut evaluating, || scene.evaluate())?;
        timed(&mut applying, || scene.edit(|edit| edit.apply("top")))?;
        let text = timed(&mut saving, || scene.to_ron(Path::new(".")))?;
        timed(&mut opening, || Scene::from_ron(&text, Path::new("."), nestwire::kinds()))?;
    }
    let cells =
        [building, evaluating, applying, saving, opening].map(|times| format!("{:.2} s", median(times).as_secs_f64()));
    println!("| {title} | {} |", cells.join(" | "));
    Ok(())
}

fn edits(title: &str, build: Build, size: usize, node: &str, input: &str) -> Result<()> {
    let mut scene = scene_of(build, size)?;
    let mut times = Vec::new();
    scene.evaluate()?;
    for turn in 1..=301 {
        timed(&mut times, || {
            scene.edit(|edit| edit.set(node, input, f64::from(turn))).and_then(|()| scene.evaluate())
        })?;
    }
    println!("| {title} | {:.1?} |", median(times));
    Ok(())
}
