//! USD stages that are incomplete, damaged or without end, and where the limits on those lie.

use crate::other_tools::model;
use crate::support::*;
use crate::usd_import::{FLEET, layer};
use nestwire::{Host, Limit, Scene};

#[test]
fn no_namesake_stands_in_for_a_missing_layer() {
    let mut client = Client::new();
    client.write("geo.usda", layer(r#"def Cube "c" {}"#));
    let warnings = client.open(&client.write("a.usda", layer(r#"def "chair" (references = @chair/geo.usda@</c>) {}"#)));
    assert_has(&warnings, "`chair/geo.usda` was not found");
    assert_eq!(client.count_of("Box"), 0);
}

#[test]
fn a_missing_layer_is_a_warning_and_a_damaged_one_an_error() {
    let prims = r#"def Cube "c" {}
        def "renamed" (references = </old>) {}
        def "gone" (references = [@gone.usda@, @https://example.invalid/far.usda@]) {}"#;
    let (mut client, warnings) = Client::opening("a.usda", layer(prims));
    assert_has(&warnings, "`gone.usda`, `https://example.invalid/far.usda`");
    assert_has(&warnings, "`/old` is referenced but is not there");
    client.write("gone.usda", "#usda 1.0\n\ndef Cube = {}");
    assert_has(&client.unopenable("a.usda", layer(prims)), "gone.usda: line 3");
}

#[test]
fn bad_stages_are_refused_with_their_cause() {
    let mut client = Client::new();
    let binary = std::fs::read(model("fleet.usdc")).unwrap();
    let instancer = r#"def Xform "a" { def PointInstancer "i" { rel prototypes = </a> } }"#;
    let template = r#"def "a" (clips = { dictionary default = {
        double templateEndTime = 1e9; double templateStride = 1 } }) {}"#;
    let level = |own| {
        format!(
            r#"class "p{own}" {{ def "a" (references = </p{0}>) {{}} def "b" (references = </p{0}>) {{}} }}"#,
            own + 1
        )
    };
    let doubling = String::from_iter((0..30).map(level));
    let cases: [(Vec<u8>, &str); 15] = [
        (layer(r#"def "a" (references = </b>) {} def "b" (references = </a>) {}"#).into(), "circular"),
        ("#usda 1.0\n(subLayers = [@a.usd@])".into(), "circular"),
        (layer(instancer).into(), "circular"),
        (layer(r#"def "a" (inherits = </b>) { def "c" {} } def "b" (inherits = </a>) {}"#).into(), "circular"),
        (layer(template).into(), "the value clips of /a"),
        (layer(&format!(r#"def "all" (references = </p0>) {{}} {doubling}"#)).into(), "counting the prims"),
        (layer(&FLEET[..300]).into(), "cut short"),
        (binary[..binary.len() - 40].into(), "cut short"),
        (layer(&"def \"a\" {".repeat(5000)).into(), "1000 levels"),
        (
            layer(r#"def Mesh "m" { int[] faceVertexCounts = [3]; point3f[] points = [(0, 0, 0)] }"#).into(),
            "/m: its faceVertexCounts",
        ),
        (layer(r#"def "a" (references = </b}/c>) {}"#).into(), "no path"),
        (layer(r#"def "a}b" { def "c" {} }"#).into(), "a}b"),
        (layer(r#"def "a}b" (references = </c>) {} def "c" {}"#).into(), "no path"),
        ("solid".into(), "no USD"),
        (zipped(&[("a.png", b"")]), "no USD layer"),
    ];
    for (bytes, cause) in cases {
        assert_has(&client.unopenable("a.usd", bytes), cause);
    }
}

/// Each rung has two classes. `ARCS` in their `rest` stands for an `arc` to both of the rung below.
fn rungs(numbers: impl Iterator<Item = usize>, arc: &str, file: &str, rest: &str) -> String {
    let class = |name, rung: usize| {
        let arcs = format!("({arc} = [{file}</a{0}>, {file}</b{0}>])", rung - 1);
        format!("class \"{name}{rung}\" {}\n", rest.replace("ARCS", &arcs))
    };
    String::from_iter(numbers.flat_map(|rung| [class("a", rung), class("b", rung)]))
}

fn ladder(count: usize, arc: &str, file: &str) -> String {
    let classes = rungs(1..=count, arc, file, "ARCS {}");
    layer(&format!(
        r#"def "top" ({arc} = {file}</a{count}>) {{}} class "a0" {{ def Cube "c" {{}} }} class "b0" {{}} {classes}"#
    ))
}

#[test]
fn arcs_that_multiply_are_refused_and_a_few_are_followed() {
    let mut client = Client::new();
    for arc in ["references", "payload", "inherits", "specializes"] {
        assert_has(&client.unopenable("a.usda", ladder(40, arc, "")), "multiply");
        client.open(&client.write("a.usda", ladder(4, arc, "")));
        assert_eq!(client.count_of("Box"), 1);
    }
    client.write("rungs.usda", ladder(40, "references", "@rungs.usda@"));
    assert_has(&client.unopenable("a.usda", layer(r#"def "a" (references = @rungs.usda@</top>) {}"#)), "multiply");

    for file in ["", "@a.usda@"] {
        let all = Vec::from_iter((0..12).map(|prim| format!("{file}</p{prim}>"))).join(", ");
        let tangle = String::from_iter((0..12).map(|prim| format!("def \"p{prim}\" (references = [{all}]) {{}}\n")));
        assert_has(&client.unopenable("a.usda", layer(&tangle)), "circular");
    }

    let rung = |below: usize| format!("#usda 1.0\n(subLayers = [@a{below}.usda@, @b{below}.usda@])");
    for name in ["a", "b"] {
        client.write(&format!("{name}0.usda"), layer(r#"def Cube "c" {}"#));
        for below in 0..40 {
            client.write(&format!("{name}{}.usda", below + 1), rung(below));
        }
    }
    assert_has(&client.unopenable("a.usda", rung(40)), "sublayers multiply");
    client.open(&client.write("a.usda", rung(4)));
    assert_eq!(client.count_of("Box"), 1);
}

#[test]
fn arcs_multiply_through_sublayers_variants_and_children_too() {
    let mut client = Client::new();
    let ends = r#"def "top" (references = </a30>) {} class "a0" {} class "b0" {} class "p" {} class "q" {} "#;
    client.write("odd.usda", layer(&rungs((1..=30).step_by(2), "references", "", "ARCS {}")));
    client.write("even.usda", layer(&rungs((2..=30).step_by(2), "references", "", "ARCS {}")));
    let split = format!("#usda 1.0\n(subLayers = [@odd.usda@, @even.usda@])\n{ends}");
    assert_has(&client.unopenable("a.usda", split), "multiply");

    let in_a_variant = r#"(variants = { string v = "x" }; variantSets = "v") {
        variantSet "v" = { "x" ARCS {} "y" (references = [</a0>, </p>, </q>]) {} } }"#;
    for rest in [in_a_variant, r#"{ def "c" ARCS {} }"#] {
        assert_has(&client.unopenable("a.usda", layer(&(rungs(1..=30, "references", "", rest) + ends))), "multiply");
    }
}

#[test]
fn one_file_can_be_referenced_by_any_number_of_prims() {
    let mut client = Client::new();
    client.write("part.usda", layer(r#"def Cube "c" {}"#));
    let prim = |index| format!("def \"p{index}\" (references = @part.usda@</c>) {{}}\n");
    client.open(&client.write("a.usda", layer(&String::from_iter((0..1100).map(prim)))));
    assert_eq!(client.count_of("Box"), 1100);
}

#[test]
fn a_package_keeps_to_itself_and_to_the_limits() {
    let mut client = Client::new();
    client.write("outside.usda", layer(r#"def Cube "c" {}"#));
    let root =
        layer(r#"def "a" (references = @../outside.usda@</c>) {} def "b" (references = @./sub/in.usda@</c>) {}"#);
    let inner = layer(r#"def Sphere "c" {}"#) + &" ".repeat(100_000);
    let package = zipped(&[("root.usda", root.as_bytes()), ("sub/in.usda", inner.as_bytes())]);
    assert_has(&client.open(&client.write("a.usdz", &package)), "`../outside.usda` was not found");
    assert_eq!([client.count_of("Box"), client.count_of("Sphere")], [0, 1]);
    client.scene = Scene::with_host(nestwire::kinds(), Host::default().with_limit(Limit::FileBytes, 50_000));
    assert_has(&client.unopenable("a.usdz", package), "file_bytes");
}
