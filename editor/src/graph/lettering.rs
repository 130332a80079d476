//! Text on cards. Its room is estimated without a font, so that a layout is quick, and the same on every machine.

use egui::{Align2, Color32, FontId, Painter, Rect};

/// Smaller text cannot be read, and is left out.
pub const SMALLEST: f32 = 7.0;
/// Of a letter of the monospaced font, in ems.
pub const MONOSPACED: f32 = 0.605;

/// About how wide a text is, and rather more than less.
pub fn width_of(text: &str, size: f32) -> f32 {
    let ems = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | '\'' | ' ' | '(' | ')' => 0.29,
        'f' | 'r' | 't' | '-' => 0.41,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.88,
        'A'..='Z' => 0.68,
        '\u{2e80}'.. => 1.02,
        _ => 0.58,
    };
    text.chars().map(ems).sum::<f32>() * size
}

/// Lines of at most `width`, at that size. They break after a space or an underscore, and never within a word.
pub fn wrapped(text: &str, width: f32, size: f32) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive([' ', '_']) {
            if !line.is_empty() && width_of(&line, size) + width_of(word.trim_end(), size) > width {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line += word;
        }
        lines.push(line.trim_end().to_owned());
    }
    lines
}

/// A formula in lines of about that many letters, which break before its loosest operator that will do.
pub fn formula_lines(formula: &str, most: usize) -> Vec<String> {
    /// So that no line has only a closing bracket.
    const SPARE: usize = 4;
    let letters = Vec::from_iter(Vec::from_iter(formula.split_whitespace()).join(" ").chars());
    let mut lines = Vec::new();
    let mut rest = &letters[..];
    while rest.len() > most + SPARE {
        let (line, after) = rest.split_at((2..=most).max_by_key(|&at| (looseness(rest, at, most), at)).unwrap_or(most));
        lines.push(String::from_iter(line).trim_end().into());
        rest = after;
    }
    lines.push(String::from_iter(rest));
    lines
}

/// How well a line ends before `at`: best at a space, within the fewest brackets, and before the loosest operator.
fn looseness(letters: &[char], at: usize, most: usize) -> (u8, isize, u8) {
    let before = letters[at - 1];
    if at < most / 2 || before != ' ' {
        let ends_word = !before.is_alphanumeric() && !"_.@".contains(before);
        return (ends_word.into(), 0, 0);
    }
    let count = |bracket: char| letters[..at].iter().filter(|&&letter| letter == bracket).count() as isize;
    let operator = match letters[at..] {
        _ if letters[at - 2] == ',' => 5,
        ['&' | '|', ..] => 4,
        ['<' | '>' | '=' | '!', ..] => 3,
        ['+' | '-', ' ', ..] => 2,
        ['*' | '/' | '%', ..] => 1,
        _ => return (2, 0, 0),
    };
    (3, count(')') - count('('), operator)
}

/// One line, smaller if it must be, and else not at all. Returns where it went.
pub fn whole_line(painter: &Painter, rect: Rect, align: Align2, text: &str, size: f32, color: Color32) -> Option<Rect> {
    let lay_out = |size| painter.layout_no_wrap(text.into(), FontId::proportional(size), color);
    if size < SMALLEST || rect.width() <= 0.0 {
        return None;
    }
    let mut galley = lay_out(size);
    if galley.size().x > rect.width() + 1.0 {
        let fitting = (size * rect.width() / galley.size().x * 2.0).floor() / 2.0;
        if fitting < SMALLEST.max(0.7 * size) {
            return None;
        }
        galley = lay_out(fitting);
    }
    let placed = align.align_size_within_rect(galley.size(), rect);
    painter.galley(placed.min, galley, color);
    Some(placed)
}
