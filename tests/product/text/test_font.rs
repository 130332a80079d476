//! Tiny fonts with an em of 1000. Each TrueType glyph is a bar, whose height tells which glyph it is.

use Field::{Table, Tag, Word};
use std::collections::BTreeMap;

/// The name of each glyph. One whose name is a single letter stands for that letter.
pub const GLYPHS: [&str; 18] = [
    "missing", " ", "A", "V", "f", "i", "fi", "x", "x.alt", "1", "2", "\u{301}", "א", "ג", "ب", "ب.init", "ب.medi",
    "ب.fina",
];

/// The height of a bar is this times its number, counted from one.
pub const STEP: i32 = 10;

pub struct Font(pub BTreeMap<&'static str, Vec<u8>>);

enum Field {
    Word(i32),
    Tag(&'static str),
    /// An offset to it, from the start of the table that has the field.
    Table(Vec<u8>),
}

fn table(fields: impl IntoIterator<Item = Field>) -> Vec<u8> {
    let fields = Vec::from_iter(fields);
    let length: usize = fields.iter().map(|field| if matches!(field, Tag(_)) { 4 } else { 2 }).sum();
    let mut head = Vec::new();
    let mut tail = Vec::new();
    for field in fields {
        match field {
            Word(word) => head.extend(words([word])),
            Tag(tag) => head.extend(tag.bytes()),
            Table(inner) => {
                head.extend(words([(length + tail.len()) as i32]));
                tail.extend(inner);
            }
        }
    }
    [head, tail].concat()
}

fn words(words: impl IntoIterator<Item = i32>) -> Vec<u8> {
    words.into_iter().flat_map(|word| (word as u16).to_be_bytes()).collect()
}

fn longs(longs: impl IntoIterator<Item = usize>) -> Vec<u8> {
    longs.into_iter().flat_map(|long| (long as u32).to_be_bytes()).collect()
}

/// Where each item starts, and where the last ends.
fn offsets(items: &[Vec<u8>]) -> Vec<usize> {
    (0..=items.len()).map(|count| items[..count].iter().map(Vec::len).sum()).collect()
}

fn id(name: &str) -> i32 {
    GLYPHS.iter().position(|own| *own == name).unwrap() as i32
}

impl Font {
    /// Letters advance by 500, a space by 250, and lines by 1200.
    fn without_outlines() -> Self {
        let count = GLYPHS.len() as i32;
        let advance = |name| match name {
            " " => 250,
            "\u{301}" => 0,
            _ => 500,
        };
        let head = [1, 0, 1, 0, 0, 0, 0x5F0F, 0x3CF5, 0, 1000].into_iter().chain([0; 15]).chain([1, 0]);
        Self(BTreeMap::from([
            ("cmap", character_map()),
            ("head", words(head)),
            ("hhea", words([1, 0, 800, -300, 100].into_iter().chain([0; 12]).chain([count]))),
            ("hmtx", words(GLYPHS.into_iter().flat_map(|name| [advance(name), 0]))),
            ("maxp", words([0, 0x5000, count])),
        ]))
    }

    /// Bars are 400 wide. AV is kerned by -80, and an acute stands at (120, 700) on a V.
    pub fn true_type() -> Self {
        let bar = |name| {
            if name == " " {
                return Vec::new();
            }
            let height = STEP * (id(name) + 1);
            let four_on_curve = [0x0101; 2];
            [words([1, 0, 0, 400, height, 3, 0]), words(four_on_curve), words([0, 0, 400, 0, 0, height, 0, -height])]
                .concat()
        };
        let glyphs = GLYPHS.map(bar);
        let mut font = Self::without_outlines();
        font.0.extend([("glyf", glyphs.concat()), ("loca", longs(offsets(&glyphs)))]);
        font.0.extend([("GSUB", substitutions()), ("GPOS", positionings())]);
        font
    }

    /// `wght` goes from 100 over 400 to 900, where an A and its advance are 100 wider.
    pub fn variable() -> Self {
        let axis = table([Tag("wght")].into_iter().chain([100, 0, 400, 0, 900, 0, 0, 256].map(Word)));
        // For all points: eight steps in x, the last four for the bearings, and eight zeros in y.
        let deltas = vec![0, 7, 0, 0, 100, 100, 0, 100, 0, 0, 0x87, 0];
        let wider = [words([1, 10, deltas.len() as i32, 0xA000, 0x4000]), deltas].concat();
        let changes = GLYPHS.map(|name| if name == "A" { wider.clone() } else { Vec::new() });
        let start = 20 + 4 * (GLYPHS.len() as i32 + 1);
        let header = words([1, 0, 1, 0, 0, start, GLYPHS.len() as i32, 1, 0, start]);
        let mut font = Self::true_type();
        font.0.insert("fvar", [words([1, 0, 16, 2, 1, 20, 0, 8]), axis].concat());
        font.0.insert("gvar", [header, longs(offsets(&changes)), changes.concat()].concat());
        font
    }

    /// Each glyph is a square of 400 and then, from (0, 500), an arch on a line. Neither is drawn back to its start.
    pub fn compact(version: u8) -> Self {
        let operation = |operands: &[i32], operator: u8| {
            let operands = operands.iter().flat_map(|&operand| [vec![28], words([operand])].concat());
            Vec::from_iter(operands.chain([operator]))
        };
        let square = [operation(&[0, 0], MOVE), operation(&[400, 0, 0, 400, -400, 0], LINES)].concat();
        let arch = [operation(&[0, 100], MOVE), operation(&[0, 200, 400, 0, 0, -200], CURVE)].concat();
        let mut font = Self::without_outlines();
        if version == 1 {
            font.0.insert("CFF ", compact_1(&[square, arch, vec![END]].concat()));
        } else {
            font.0.insert("CFF2", compact_2(&[square, arch].concat()));
        }
        font
    }

    pub fn bytes(&self) -> Vec<u8> {
        let tables = Vec::from_iter(self.0.values().cloned());
        let start = 12 + 16 * tables.len();
        let mut bytes = if self.0.contains_key("glyf") { words([1, 0]) } else { b"OTTO".to_vec() };
        bytes.extend(words([tables.len() as i32, 0, 0, 0]));
        for ((tag, table), offset) in self.0.iter().zip(offsets(&tables)) {
            bytes.extend(tag.bytes().chain(longs([0, start + offset, table.len()])));
        }
        [bytes, tables.concat()].concat()
    }
}

fn character_map() -> Vec<u8> {
    let letters = GLYPHS.into_iter().filter_map(|name| Some((name.parse::<char>().ok()? as usize, id(name) as usize)));
    let letters = BTreeMap::from_iter(letters);
    let groups = longs(letters.iter().flat_map(|(&letter, &glyph)| [letter, letter, glyph]));
    [words([0, 1, 3, 10, 0, 12, 12, 0]), longs([16 + groups.len(), 0, letters.len()]), groups].concat()
}

/// A feature with one lookup.
struct Rule {
    script: &'static str,
    feature: &'static str,
    lookup_type: i32,
    subtable: Vec<u8>,
}

fn coverage(name: &str) -> Field {
    Table(words([1, 1, id(name)]))
}

fn only(inner: Vec<u8>) -> Field {
    Table(table([Word(1), Table(inner)]))
}

fn substitutions() -> Vec<u8> {
    let single = |script, feature, from, to| {
        let subtable = table([Word(1), coverage(from), Word(id(to) - id(from))]);
        Rule { script, feature, lookup_type: 1, subtable }
    };
    let ligature = table([Word(1), coverage("f"), Word(1), only(words([id("fi"), 2, id("i")]))]);
    layout_table(&[
        single("arab", "fina", "ب", "ب.fina"),
        single("arab", "init", "ب", "ب.init"),
        single("arab", "medi", "ب", "ب.medi"),
        single("latn", "calt", "x", "x.alt"),
        Rule { script: "latn", feature: "liga", lookup_type: 4, subtable: ligature },
    ])
}

fn positionings() -> Vec<u8> {
    let pair = table([Word(1), coverage("A"), Word(4), Word(0), Word(1), Table(words([1, id("V"), -80]))]);
    let marks = Table(table([Word(1), Word(0), Table(words([1, 0, 0]))]));
    let mark = table([Word(1), coverage("\u{301}"), coverage("V"), Word(1), marks, only(words([1, 120, 700]))]);
    layout_table(&[
        Rule { script: "latn", feature: "kern", lookup_type: 2, subtable: pair },
        Rule { script: "latn", feature: "mark", lookup_type: 4, subtable: mark },
    ])
}

fn layout_table(rules: &[Rule]) -> Vec<u8> {
    let mut by_script = BTreeMap::<_, Vec<i32>>::new();
    let mut features = vec![Word(rules.len() as i32)];
    let mut lookups = vec![Word(rules.len() as i32)];
    for (rule, index) in rules.iter().zip(0..) {
        by_script.entry(rule.script).or_default().push(index);
        features.extend([Tag(rule.feature), Table(words([0, 1, index]))]);
        lookups.push(Table(table([Word(rule.lookup_type), Word(0), Word(1), Table(rule.subtable.clone())])));
    }
    let mut scripts = vec![Word(by_script.len() as i32)];
    for (script, indices) in by_script {
        let language = words([0, 0xFFFF, indices.len() as i32].into_iter().chain(indices));
        scripts.extend([Tag(script), Table(table([Table(language), Word(0)]))]);
    }
    table([Word(1), Word(0), Table(table(scripts)), Table(table(features)), Table(table(lookups))])
}

// The operators of a CFF glyph, and the keys of its dictionaries.
const LINES: u8 = 5;
const CURVE: u8 = 8;
const END: u8 = 14;
const MOVE: u8 = 21;
const CHAR_STRINGS: &[u8] = &[17];
const PRIVATE: &[u8] = &[18];
const FONT_DICTS: &[u8] = &[12, 36];

fn entry(operands: &[usize], key: &[u8]) -> Vec<u8> {
    operands.iter().flat_map(|&operand| [vec![29], longs([operand])].concat()).chain(key.iter().copied()).collect()
}

/// A CFF INDEX. One of CFF2 has two more zeros in front.
fn index(items: &[Vec<u8>]) -> Vec<u8> {
    let offsets = longs(offsets(items).into_iter().map(|offset| offset + 1));
    [words([items.len() as i32]), vec![4], offsets, items.concat()].concat()
}

fn compact_1(glyph: &[u8]) -> Vec<u8> {
    let front = |glyphs_at| {
        [vec![1, 0, 4, 4], index(&[b"Test".to_vec()]), index(&[entry(&[glyphs_at], CHAR_STRINGS)]), vec![0; 4]].concat()
    };
    [front(front(0).len()), index(&vec![glyph.to_vec(); GLYPHS.len()])].concat()
}

fn compact_2(glyph: &[u8]) -> Vec<u8> {
    let glyphs = [vec![0; 2], index(&vec![glyph.to_vec(); GLYPHS.len()])].concat();
    let front = |glyphs_at| {
        let top = [entry(&[glyphs_at], CHAR_STRINGS), entry(&[glyphs_at + glyphs.len()], FONT_DICTS)].concat();
        [vec![2, 0, 5], words([top.len() as i32]), top, vec![0; 4]].concat()
    };
    let glyphs_at = front(0).len();
    let font_dicts = [vec![0; 2], index(&[entry(&[0, glyphs_at], PRIVATE)])].concat();
    [front(glyphs_at), glyphs.clone(), font_dicts].concat()
}
