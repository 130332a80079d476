//! Merging and comparing scenes by nodes, case by case. `merge_random.rs` has the laws, and `git.rs` the real git.

use crate::support::*;
use nestwire::{Comparison, Merged, Preference, Scene, Side};
use serde_json::{Value as Json, json};
use std::path::Path;

pub fn comparison() -> Comparison {
    Comparison::new(Path::new("."), crate::toys::kinds())
}

pub fn opened(text: &str) -> Client {
    let mut client = Client::new();
    client.scene = Scene::from_ron(text, &client.path(""), crate::toys::kinds()).unwrap();
    client
}

/// The base, ours and theirs.
struct Versions([String; 3]);

impl Versions {
    fn of(outline: &str, ours: impl IntoIterator<Item = Json>, theirs: impl IntoIterator<Item = Json>) -> Self {
        let base = Client::with(outline).saved();
        let ours = opened(&base).after(ours).saved();
        let theirs = opened(&base).after(theirs).saved();
        Self([base, ours, theirs])
    }

    #[track_caller]
    fn merge(&self, preferences: &[Preference]) -> Merged {
        let [base, ours, theirs] = &self.0;
        comparison().merge(base, ours, theirs, preferences).unwrap()
    }

    #[track_caller]
    fn settled(&self, preferences: &[Preference]) -> Client {
        let merged = self.merge(preferences);
        let mut client = opened(&merged.text.unwrap_or_else(|| panic!("{:?}", merged.conflicts)));
        client.assert_sound();
        client
    }

    #[track_caller]
    fn merged(&self) -> Client {
        self.settled(&[])
    }

    #[track_caller]
    fn won_by(&self, side: Side) -> Client {
        self.settled(&[Preference::everywhere(side)])
    }

    #[track_caller]
    fn conflicts(&self) -> Vec<String> {
        let merged = self.merge(&[]);
        assert_eq!(merged.text, None);
        merged.conflicts.iter().map(ToString::to_string).collect()
    }
}

fn new(kind: &str, id: &str, into: &str) -> Json {
    add(kind, id, into, json!({}))
}

fn nest(node: &str, into: &str, index: usize) -> Json {
    command("nest", json!({ "node": node, "into": into, "index": index }))
}

fn invoke(node: &str, action: &str) -> Json {
    command("invoke", json!({ "node": node, "action": action }))
}

#[test]
fn a_clashing_id_is_renamed_with_all_that_names_it() {
    let rig = |length: f64| {
        [
            new("Skin", "skin", "scene"),
            new("Box", "box", "skin"),
            add("Bone", "bone", "skin", json!({ "length": length })),
            invoke("skin", "bind"),
            add("Number", "n", "scene", json!({ "number": length })),
            wire("n.value", "box.size"),
            add("Reroute", "dot", "scene", json!({ "from": "n.value", "to": ["box.size"] })),
        ]
    };
    let versions = Versions::of("Group box_2", rig(2.0), rig(3.0));
    let renamed = Vec::from_iter(versions.merge(&[]).renamed.into_iter().map(|(_, new)| new));
    assert_eq!(renamed, ["bone_2", "box_3", "dot_2", "n_2", "skin_2"]);
    let mut merged = versions.merged();
    assert_eq!(merged.held("scene"), ["box_2", "skin", "n", "dot", "skin_2", "n_2", "dot_2"]);
    assert_eq!(merged.held("skin_2"), ["box_3", "bone_2"]);
    assert_near!([merged.get("box.size"), merged.get("box_3.size")], [2, 2, 2, 3, 3, 3]);
    assert_eq!([&merged.get("skin.bones")[0]["bone"], &merged.get("skin_2.bones")[0]["bone"]], ["bone", "bone_2"]);
    assert_eq!(json!([merged.get("dot_2.from"), merged.get("dot_2.to")]), json!(["n_2.value", ["box_3.size"]]));
}

#[test]
fn the_same_addition_is_taken_once_wherever_its_card_lies() {
    let addition = || [new("Group", "g", "scene"), new("Torus", "torus", "g")];
    let mut versions = Versions::of("Box box", addition(), addition());
    for (text, x) in versions.0.iter_mut().zip([0.0, 1.0, 2.0]) {
        *text = text.replace("\"Box\"", &format!("\"Box\", canvas: ({x:?}, 0.0)"));
        *text = text.replace("\"Torus\"", &format!("\"Torus\", canvas: ({x:?}, 9.0)"));
    }
    let merged = versions.merge(&[]);
    assert_eq!(merged.text.as_ref(), Some(&versions.0[1]));
    assert_has(&merged.warnings[0], "both sides added `g`, `torus` alike");
}

#[test]
fn a_renamed_parameter_keeps_its_port_unless_the_module_has_that() {
    let module = |size: f64| {
        [
            new("Module", "m", "scene"),
            add("Parameter", "size", "m", json!({ "default": size })),
            new("Instance", "i", "scene"),
            wire("m.object", "i.module"),
            set("i.size", size * 10.0),
        ]
    };
    let mut apart = Versions::of("", module(1.0), module(2.0)).merged();
    assert_eq!([apart.get("i.size"), apart.get("i_2.size")], [10.0, 20.0]);

    let parameter = |size: f64| [add("Parameter", "size", "m", json!({ "default": size })), set("i.size", size * 10.0)];
    let mut together =
        Versions::of("Module m\nInstance i\nm.object -> i.module", parameter(1.0), parameter(2.0)).merged();
    assert_eq!([together.get("i.size"), together.get("i.size_2")], [10.0, 20.0]);
}

const MODULE: &str = "Module m\n Parameter p\n Output o\nInstance i\nMath sum\nm.object -> i.module";

#[test]
fn values_and_wires_follow_a_port_that_the_other_side_relabelled() {
    let relabel = [set("p.label", "width"), set("o.label", "area")];
    let mut merged = Versions::of(MODULE, relabel, [set("i.p", 3), wire("i.o", "sum.a")]).merged();
    assert_eq!((merged.get("i.width"), merged.source("sum.a")), (json!(3.0), Some("i.area".into())));
}

#[test]
fn order_and_nesting_merge() {
    let row = "Group g\n Box a\n Box b\n Box c\n Box d\n Box e";
    let order = |ours: Vec<Json>, theirs: Vec<Json>| Versions::of(row, ours, theirs).merged().held("g").concat();
    let insert = |id, index| vec![new("Box", id, "g"), nest(id, "g", index)];
    let wrap_b = || vec![new("Transform", "T", "g"), nest("T", "g", 1), nest("b", "T", 0)];
    assert_eq!(order(insert("x", 0), insert("y", 3)), "xabcyde");
    assert_eq!(order(vec![nest("e", "g", 0)], vec![nest("b", "g", 3)]), "eacdb");
    assert_eq!(order(vec![nest("a", "g", 1)], [vec![nest("a", "g", 1)], insert("y", 5)].concat()), "bacdey");
    assert_eq!(order(vec![remove("b")], insert("y", 2)), "aycde");
    assert_eq!(order(wrap_b(), insert("y", 1)), "ayTcde");
    assert_eq!(order(wrap_b(), insert("y", 2)), "aTycde");

    let disputed = Versions::of(row, [nest("c", "g", 0)], [vec![nest("c", "g", 4)], insert("y", 1)].concat());
    assert_eq!(disputed.conflicts(), ["`g`: both changed the order of what it holds"]);
    assert_eq!(disputed.won_by(Side::Ours).held("g").concat(), "caybde");
    assert_eq!(disputed.won_by(Side::Theirs).held("g").concat(), "aybdec");
}

#[test]
fn each_conflict_is_named_and_either_side_can_win_it() {
    let base = format!("Group g\nGroup h\nBox a\nNumber n\nExpression f {{\"formula\": \"k\"}}\n{MODULE}");
    let labelled = |id| add("Parameter", id, "m", json!({ "label": "w" }));
    let cases = [
        (set("n.number", 2), set("n.number", 3), "`n.number`: both changed it: ours is 2.0, and theirs is 3.0"),
        (
            set("sum.a", 2),
            wire("n.value", "sum.a"),
            "`sum.a`: both changed it: ours is 2.0, and theirs is wired from n",
        ),
        (remove("a"), set("a.size", 2), "`a`: ours removed it, and theirs changed `size`"),
        (wire("n.value", "a.size"), remove("n"), "`a.size`: ours wired it from `n`, which theirs removed"),
        (remove("g"), new("Box", "b", "g"), "`b`: theirs put it into `g`, which ours removed"),
        (remove("p"), set("i.p", 2), "`i.p`: theirs gave it a value for `p`, which ours removed"),
        (nest("a", "g", 0), nest("a", "h", 0), "`a`: ours moved it into `g`, and theirs into `h`"),
        (nest("g", "h", 0), nest("h", "g", 0), "`g`: with the changes of both, a node holds itself: g in h in g"),
        (wire("n.value", "sum.a"), wire("sum.value", "n.number"), "`n.number`: with the changes of both, a result dep"),
        (nest("n", "m", 0), wire("n.value", "a.size"), "`a.size`: with the changes of both, n.value is inside the mod"),
        (set("o.type", "Text"), wire("i.o", "sum.a"), "`sum.a`: with the changes of both, i.o gives Text"),
        (set("f.formula", "2"), set("f.k", 1), "`f.k`: with the changes of both, `f` has no input `k`"),
        (
            set("f.formula", "index"),
            wire("f.value", "a.size"),
            "`a.size`: with the changes of both, f.value gives a fi",
        ),
        (labelled("q"), labelled("r"), "`q.label`: with the changes of both, r.label: \"w\" is already a port"),
    ];
    for (ours, theirs, conflict) in cases {
        let versions = Versions::of(&base, [ours], [theirs]);
        let conflicts = versions.conflicts();
        assert!(conflicts.len() == 1 && conflicts[0].starts_with(conflict), "{conflicts:?}");
        for (side, text) in [(Side::Ours, &versions.0[1]), (Side::Theirs, &versions.0[2])] {
            let mut changes = comparison().diff(text, &versions.won_by(side).saved()).unwrap();
            // The loser's parameter stays, without its label.
            changes.retain(|change| !["q", "r"].contains(&&*change.node) || change.old.is_some());
            assert_eq!(changes, [], "{conflict}");
        }
    }
}

#[test]
fn conflicts_are_settled_one_by_one_and_the_rest_merges() {
    let edit = |to: f64| [set("a.size", to), set("a.scale", to), set("b.size", to)];
    let versions = Versions::of("Box a\nBox b", edit(2.0), edit(3.0).into_iter().chain([set("b.scale", 4)]));
    let mut preferences = vec![Preference::at("a.size", Side::Ours), Preference::at("a", Side::Theirs)];
    let partly = versions.merge(&preferences);
    let winners = Vec::from_iter(partly.conflicts.iter().map(|conflict| conflict.winner));
    assert_eq!((partly.text, winners), (None, vec![Some(Side::Theirs), Some(Side::Ours), None]));
    preferences.push(Preference::everywhere(Side::Ours));
    let mut merged = versions.settled(&preferences);
    assert_near!(["a.size", "a.scale", "b.size", "b.scale"].map(|port| merged.get(port)[0].clone()), [2, 3, 2, 4]);
}

#[test]
fn what_only_follows_from_a_removal_is_no_conflict() {
    let base = "Number n\nNumber m\nTransform t\n Box a\nBox b\nn.value -> a.size\nn.value -> b.size";
    let merged = Versions::of(base, [remove("n"), remove("t")], [remove("a"), wire("m.value", "b.size")]).merged();
    assert_eq!((merged.held("scene"), merged.source("b.size")), (vec!["m", "b"], Some("m.value".into())));
}

#[test]
fn an_applied_modifier_never_acts_twice() {
    let base = "Subdivide smooth\n Box a";
    let mut moved = Versions::of(base, [apply("smooth")], [set("a.position", 5)]).merged();
    assert_eq!(moved.scene.node("a").unwrap().kind().name(), "Mesh");
    assert_near!(moved.origin("a"), [5, 5, 5]);
    let resized = Versions::of(base, [apply("smooth")], [set("a.size", 5)]);
    assert_eq!(resized.conflicts(), ["`a`: ours made it a Mesh, and theirs changed `size`"]);

    let refined = Versions::of(base, [apply("smooth")], [set("smooth.levels", 3)]);
    assert_eq!(refined.won_by(Side::Theirs).saved(), refined.0[2]);
    assert_has(&refined.merge(&[Preference::everywhere(Side::Theirs)]).warnings[0], "`a` is as theirs has it");
}

#[test]
fn a_skin_does_not_lose_a_bone_that_it_was_just_bound_to() {
    let versions = Versions::of("Skin skin\n Box a\n Bone b\n Bone c", [remove("c")], [invoke("skin", "bind")]);
    assert_eq!(versions.conflicts(), ["`skin.bones`: theirs bound it to `c`, which ours removed"]);
    assert_eq!(versions.won_by(Side::Theirs).saved(), versions.0[2]);
}

#[test]
fn links_and_unknown_kinds_stay_as_written_and_lost_comments_are_named() {
    let lines = [
        r#"image: "../../../../../../../../../far.png""#,
        r#"image: "/textures/wood.png""#,
        r#"image: "C:\\textures\\wood.png""#,
        r#"path: "./parts/../lib.ron""#,
        r#"charge: Strong(2, "x // y")"#,
    ];
    let nodes = ["Texture", "Texture", "Texture", "Library", "Magnet"].iter().zip(lines).enumerate();
    let nodes =
        String::from_iter(nodes.map(|(id, (kind, line))| format!(r#""n{id}": (kind: "{kind}", inputs: ({line})),"#)));
    let base = format!("(version: 4, nodes: {{ {nodes} }})");
    let theirs = base.replace("})", r#""b": (kind: "Box", wires: (size: "n4.pull"))})"#);
    let merged = Versions([base.clone(), base.replace("charge", "poles: 2, charge"), theirs.clone()]).merge(&[]);
    for line in lines.into_iter().chain(["poles: 2", "n4.pull"]) {
        assert_has(merged.text.as_ref().unwrap(), line);
    }
    assert_eq!(merged.warnings, [""; 0]);
    assert_has(&Versions([base.clone(), base + " // mine", theirs]).merge(&[]).warnings[0], "no comments");
}

#[test]
fn a_file_of_each_format_version_merges_with_its_saved_self() {
    for version in 1..=4 {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/frozen/version-{version}.ron"));
        let old = std::fs::read_to_string(path).unwrap();
        let ours = opened(&old).after([new("Torus", "added", "scene")]).saved();
        assert_eq!(comparison().diff(&old, &opened(&old).saved()).unwrap(), []);
        assert_eq!(Versions([old.clone(), ours.clone(), old.clone()]).merge(&[]).text.unwrap(), ours);
        assert_eq!(Versions([old.clone(), old, ours.clone()]).merge(&[]).text.unwrap(), ours);
    }
}

#[test]
fn only_the_base_may_be_empty_and_a_broken_version_is_named() {
    let text = Client::with("Box a").saved();
    assert_eq!(comparison().merge("", &text, &text, &[]).unwrap().text.unwrap(), text);
    assert_eq!(comparison().merge(&text, &text, "", &[]).unwrap_err().to_string(), "theirs: the file is empty");
    assert_has(&comparison().merge("(", &text, &text, &[]).unwrap_err().to_string(), "base: line 1");
}

#[test]
fn a_diff_has_a_line_for_each_change() {
    let changes = [
        add("Sphere", "ball", "g", json!({ "radius": 2 })),
        remove("gone"),
        set("sum.b", 3),
        wire("sum.value", "a.size"),
        nest("a", "g", 0),
        nest("sum", "scene", 0),
        command("rename", json!({ "node": "g", "name": "Shelf" })),
    ];
    let Versions([old, new, _]) = Versions::of("Group g\nGroup h\nBox a\nBox gone\nMath sum {\"b\": 2}", changes, []);
    assert_eq!(
        Vec::from_iter(comparison().diff(&old, &new).unwrap().iter().map(ToString::to_string)),
        [
            "~ a holder: scene → g",
            "+ a.size: wired from sum.value",
            "+ ball: Sphere in g",
            "+ ball.radius: 2.0",
            "+ g name: \"Shelf\"",
            "- gone: Box in scene",
            "~ sum.b: 2.0 → 3.0",
            "~ sum order: after gone → first",
        ]
    );
}

#[test]
fn deep_and_long_scenes_merge_on_a_small_stack() {
    const SIZE: usize = 5_000;
    let chain = |size: u32| {
        let link = |at: usize| format!(r#""g{at}": (kind: "Group", holds: ["g{}"]), "b{at}": (kind: "Box"),"#, at + 1);
        let end = format!(r#""g{SIZE}": (kind: "Box", inputs: (size: {size}))"#);
        format!("(version: 4, nodes: {{ {}{end} }})", String::from_iter((0..SIZE).map(link)))
    };
    let work = move || {
        let clashing = Versions([String::new(), chain(2), chain(3)]).merge(&[]);
        assert_eq!((clashing.renamed.len(), clashing.conflicts.len()), (SIZE + 1, 0));
        let removed = Versions([chain(2), "(version: 4, nodes: {})".into(), chain(3)]);
        let restored = removed.merge(&[Preference::everywhere(Side::Theirs)]).text.unwrap();
        assert_eq!(restored.matches("kind:").count(), SIZE + 2);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_node_that_was_rescued_from_a_removed_holder_is_not_lost() {
    let versions = Versions::of("Group g\n Box a\nGroup h", [nest("a", "h", 0), remove("g")], [remove("g")]);
    assert_eq!(versions.conflicts(), ["`a`: theirs removed it, and ours moved it into `h`"]);
    assert_eq!(versions.won_by(Side::Ours).held("h"), ["a"]);
}

#[test]
fn a_placement_is_not_pieced_together_from_two_spaces() {
    for outline in ["\n Box a", "\n Slide between\n  Box a"] {
        let outline = format!(r#"Transform turn {{"rotation": [0, 0, 90]}}{outline}"#);
        let versions = Versions::of(&outline, [apply("turn")], [set("a.position", [5, 0, 0])]);
        assert_has(&versions.conflicts().concat(), "`a.position`: theirs changed it, and ours placed the node anew");
        assert_near!(versions.won_by(Side::Ours).origin("a"), [0, 0, 0]);
    }
}

#[test]
fn parameters_of_the_scene_that_come_to_share_a_label_warn() {
    let promote = |node| crate::support::invoke(node, "promote", json!({ "input": "size" }));
    let merged = Versions::of("Box a\nBox b", [promote("a")], [promote("b")]).merge(&[]);
    assert_has(&merged.warnings.concat(), "several parameters of the scene are labelled `size`");
}

#[test]
fn a_change_of_a_node_that_an_earlier_merge_renamed_warns() {
    let theirs = || [add("Torus", "torus", "scene", json!({ "radius": 3 }))];
    let first = Versions::of("Box a", [new("Torus", "torus", "scene")], theirs());
    let base = first.0[2].clone();
    let painted = opened(&base).after([set("torus.material", [1, 0, 0])]).saved();
    let merged = Versions([base, first.merged().saved(), painted]).merge(&[]);
    assert_has(&merged.warnings.concat(), "theirs changed `torus`, but in ours it is `torus_2`");
}

#[test]
fn a_preference_that_does_nothing_and_a_bake_that_is_lost_warn() {
    let versions = Versions::of("Slide m\n Box a", [apply("m")], [set("a.size", 2)]);
    let warnings = versions.merge(&[Preference::everywhere(Side::Theirs), Preference::at("b", Side::Ours)]).warnings;
    assert_has(&warnings.concat(), "`a` lacks the effect of `m`, which ours applied");
    assert_has(&warnings.concat(), "there is no conflict at `b`");
}
