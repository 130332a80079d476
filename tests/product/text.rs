//! Text: which glyphs it sets, and where.

mod test_font;

use crate::support::*;
use serde_json::{Value as Json, json};
use test_font::{Font, GLYPHS, STEP};

/// A Text `t` in that font, whose units are metres.
fn text_in(font: &Font) -> Client {
    let client = Client::new();
    let inputs = json!({ "font": client.write("test.ttf", font.bytes()), "size": 1000 });
    client.after([add("Text", "t", "scene", inputs)])
}

/// Each bar that is drawn as `name@x`, with `,y` unless it stands on the first line.
fn bars(client: &mut Client) -> String {
    assert_eq!(client.errors(), [""; 0]);
    let describe = |bar: &[nestwire::glam::DVec3]| {
        let name = GLYPHS[((bar[1].y - bar[0].y) / f64::from(STEP)).round() as usize - 1];
        let height = if bar[0].y == 0.0 { String::new() } else { format!(",{}", bar[0].y) };
        format!("{name}@{}{height}", bar[0].x + 0.0)
    };
    Vec::from_iter(client.points("scene").chunks(4).map(describe)).join(" ")
}

fn setting(client: &mut Client, text: &str) -> String {
    client.run(set("t.text", text));
    bars(client)
}

#[test]
fn kerning_and_ligatures_are_on_until_each_is_turned_off() {
    let mut client = text_in(&Font::true_type());
    assert_eq!(setting(&mut client, "AVfix"), "A@0 V@420 fi@920 x.alt@1420");
    client.run(set("t.kerning", false));
    assert_eq!(bars(&mut client), "A@0 V@500 fi@1000 x.alt@1500");
    client.run(batch([set("t.kerning", true), set("t.ligatures", false)]));
    assert_eq!(bars(&mut client), "A@0 V@420 f@920 i@1420 x@1920");
}

#[test]
fn the_default_font_is_kerned() {
    let mut client = Client::with(r#"Text t {"text": "AV"}"#);
    let kerned = numbers(&client.stats()["bounds"])[3];
    client.run(set("t.kerning", false));
    assert!(numbers(&client.stats()["bounds"])[3] > kerned + 0.03);
}

#[test]
fn each_line_is_ordered_as_it_is_read() {
    let mut client = text_in(&Font::true_type());
    assert_eq!(setting(&mut client, "אג"), "ג@0 א@500");
    assert_eq!(setting(&mut client, "A אג V"), "A@0 ג@750 א@1250 V@2000");
    assert_eq!(setting(&mut client, "א 12 ג AV"), "A@0 V@420 ג@1170 1@1920 2@2420 א@3170");
    assert_eq!(setting(&mut client, "אA\nAא"), "A@0 א@500 A@0,-1200 א@500,-1200");
    assert_eq!(setting(&mut client, &("\u{202b}\u{202a}".repeat(100) + "A")), "A@0");
}

#[test]
fn arabic_joins_among_other_scripts_and_without_ligatures() {
    let mut client = text_in(&Font::true_type());
    assert_eq!(setting(&mut client, "fiبببfi"), "fi@0 ب.fina@500 ب.medi@1000 ب.init@1500 fi@2000");
    assert_eq!(setting(&mut client, "אبب"), "ب.fina@0 ب.init@500 א@1000");
    assert_eq!(setting(&mut client, "ب\u{200c}ب"), "ب@0 ب@500");
    client.run(set("t.ligatures", false));
    assert_eq!(setting(&mut client, "بب"), "ب.fina@0 ب.init@500");
}

#[test]
fn a_mark_stands_on_its_letter_and_takes_no_room() {
    assert_eq!(setting(&mut text_in(&Font::true_type()), "AV\u{301}A"), "A@0 V@420 \u{301}@540,700 A@920");
}

#[test]
fn each_line_is_aligned_by_itself() {
    let mut client = text_in(&Font::true_type()).after([set("t.align", "Center")]);
    assert_eq!(setting(&mut client, "AV\nA"), "A@-460 V@-40 A@-250,-1200");
    client.run(set("t.align", "Right"));
    assert_eq!(bars(&mut client), "A@-920 V@-500 A@-500,-1200");
}

#[test]
fn tabs_line_ends_and_ignorable_letters_draw_nothing() {
    let mut client = text_in(&Font::true_type());
    for (text, wanted) in [
        ("\u{feff}A\r\nV\rA\n\nV\n", "A@0 V@0,-1200 A@0,-2400 V@0,-4800"),
        ("A\tV\t\tA", "A@0 V@1000 A@3000"),
        ("AA\tV", "A@0 A@500 V@2000"),
        ("א\tגג", "א@1500 ג@0 ג@500"),
        ("A\u{ad}\u{200b}\u{fe0f}A\u{a0}A", "A@0 A@500 A@1250"),
        ("", ""),
    ] {
        assert_eq!((setting(&mut client, text), client.warnings()), (wanted.into(), vec![]), "{text:?}");
    }
    client.run(set("t.tab_width", 3));
    assert_eq!(setting(&mut client, "A\tV"), "A@0 V@750");
}

#[test]
fn a_missing_or_damaged_glyph_is_named() {
    let mut client = text_in(&Font::true_type());
    assert_eq!(setting(&mut client, "名AZ名"), "missing@0 A@500 missing@1000 missing@1500");
    assert_eq!(client.warnings(), ["t: the font lacks \"Z名\""]);
    client.run(set("t.text", "V\u{308}"));
    assert_eq!(client.warnings(), [format!("t: the font lacks {:?}", "\u{308}")]);

    let mut font = Font::true_type();
    let glyphs = font.0.get_mut("glyf").unwrap();
    // The last glyph is the final form of a letter.
    glyphs.truncate(glyphs.len() - 8);
    let mut client = text_in(&font);
    assert_eq!(setting(&mut client, "بب"), "ب.init@500");
    assert_eq!(client.warnings(), ["t: the font is damaged, and cannot draw \"ب\""]);
}

#[test]
fn a_glyph_without_contours_is_blank_whatever_follows_its_header() {
    let mut font = Font::true_type();
    // The first glyph is the one for missing letters.
    font.0.get_mut("glyf").unwrap()[..12].fill(0);
    assert_eq!(setting(&mut text_in(&font), "ZA"), "A@500");
}

#[test]
fn an_axis_changes_outlines_and_advances() {
    let mut client = text_in(&Font::variable()).after([set("t.text", "AA")]);
    let mut at = |tag: &str, value: f64| {
        client.run(set("t.axes", json!([{ "tag": tag, "value": value }])));
        (numbers(&client.stats()["bounds"])[3], client.warnings().concat())
    };
    assert_eq!(at("wght", 400.0), (900.0, String::new()));
    assert_eq!(at("wght", 650.0), (1000.0, String::new()));
    assert_eq!(at("wght", 1e300), (1100.0, "t: the font's `wght` goes from 100 to 900, so it is set to 900".into()));
    assert_eq!(at("weight", 900.0), (900.0, "t: the font has no axis `weight`: it has wght".into()));
    let mut fixed = Client::with(r#"Text t {"axes": [{"tag": "wdth"}]}"#);
    assert_eq!(fixed.warnings(), ["t: the font has no axis `wdth`: it is not variable"]);
}

#[test]
fn every_contour_of_a_compact_font_is_closed() {
    for version in [1, 2] {
        let mut client = text_in(&Font::compact(version)).after([set("t.text", "A"), set("t.segments", 2)]);
        assert_eq!((client.errors(), client.warnings()), (vec![], vec![]), "version {version}");
        let mesh = client.mesh("t");
        assert_eq!(mesh["lines"], json!([[0, 1, 2, 3, 0], [4, 5, 6, 4]]));
        let square = [[0, 0, 0], [400, 0, 0], [400, 400, 0], [0, 400, 0]];
        assert_near!(mesh["positions"], [square, [[0, 500, 0], [200, 650, 0], [400, 500, 0]]]);
    }
}

#[test]
fn outlines_ask_for_the_nonzero_rule() {
    let mesh = text_in(&Font::true_type()).after([set("t.text", "A")]).get_in_full("t.geometry");
    assert_eq!(mesh["attributes"]["nonzero"]["type"], "Bool");
    assert_near!(mesh["groups"]["nonzero"], [1, 1, 1, 1]);
}

#[test]
fn a_file_that_is_no_usable_font_is_an_error() {
    let without = |table: &str| {
        let mut font = Font::true_type();
        font.0.remove(table);
        font.bytes()
    };
    for (bytes, message) in [
        (Vec::new(), "no TrueType or OpenType font: it does not start as one"),
        (b"wOF2 and so on".to_vec(), "it is a WOFF"),
        (without("head"), "its table `head` is missing or damaged"),
        (without("cmap"), "its table `cmap` is missing or damaged"),
        (without("glyf"), "`font` has no outlines"),
    ] {
        let mut client = Client::with("Text t");
        client.run(set("t.font", json!(client.write("bad.ttf", bytes))));
        assert_has(&client.errors().concat(), message);
    }
}

#[test]
fn no_damage_to_a_font_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(15);
    for font in [Font::variable(), Font::compact(1), Font::compact(2)] {
        let mut client =
            text_in(&font).after([set("t.text", "AV\u{301}fix\tببب א"), set("t.axes", json!([{ "value": 700 }]))]);
        for mutant in 0..300 {
            let mut bytes = font.bytes();
            for _ in 0..4 {
                let at = random.usize(..bytes.len());
                bytes[at] = random.choice([0, 1, 0x7F, 0x80, 0xFF]).unwrap();
            }
            client.run(set("t.font", json!(client.write(&format!("{mutant}.ttf"), bytes))));
            let errors = client.errors().concat();
            assert!(!errors.contains("panicked"), "{errors}");
        }
    }
}

/// A file of that version in which a module holds a Text, and is drawn.
fn sign(client: &Client, version: u32, inputs: &str) -> String {
    let font = json!(client.write("test.ttf", Font::true_type().bytes()));
    format!(
        r#"Nestwire(version: {version}, nodes: {{
            "sign": (kind: "Module", holds: ["t"]),
            "t": (kind: "Text", inputs: (font: {font}, size: 1000, text: "AVfix\tA", {inputs})),
            "shown": (kind: "Instance", wires: (module: "sign.object")),
        }})"#
    )
}

const SIDE_BY_SIDE: &str = "A@0 V@500 f@1000 i@1500 x@2000 missing@2500 A@3000";

#[test]
fn an_older_file_keeps_its_letters_side_by_side_also_once_it_is_saved() {
    let mut client = Client::new();
    for (version, inputs, wanted) in [
        (2, "", SIDE_BY_SIDE),
        (3, "", SIDE_BY_SIDE),
        (3, "kerning: true", "A@0 V@420 f@920 i@1420 x@1920 missing@2420 A@2920"),
        (4, "", "A@0 V@420 fi@920 x.alt@1420 A@2000"),
    ] {
        client.open(&client.write("sign.ron", sign(&client, version, inputs)));
        assert_eq!(bars(&mut client), wanted);
        assert_eq!(bars(&mut client.reopened()), wanted);
    }
}

#[test]
fn older_text_stays_so_when_it_is_linked_or_pasted() {
    let mut pasted = Client::new();
    let old = sign(&pasted, 2, "");
    pasted.scene.edit(|edit| edit.paste(&old)).unwrap();
    assert_eq!(bars(&mut pasted), SIDE_BY_SIDE);

    let path: Json = json!(pasted.write("old.ron", old));
    let outline = format!("Library old {{\"path\": {path}}}\nInstance shown\nold.object -> shown.module");
    assert_eq!(bars(&mut Client::with(&outline)), SIDE_BY_SIDE);
}
