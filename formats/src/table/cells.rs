//! Numbers and flags as they are spelled in cells.
//!
//! `1,234` and `1.234` can each be read two ways. The table's other numbers decide, and failing those its delimiter. Where
//! that leaves a doubt, the cell is refused.

use nestwire_graph::{Error, Result};

/// What a table shows of its decimal mark.
pub struct Marks {
    has_decimal_point: bool,
    has_decimal_comma: bool,
    delimiter: u8,
}

/// A cell as digits and marks, without its sign, its exponent or a percent sign.
struct Spelling<'a> {
    is_negative: bool,
    digits: &'a str,
    exponent: &'a str,
    is_percent: bool,
}

impl<'a> Spelling<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let plain = cell.trim_end_matches('%').trim();
        let unsigned = plain.strip_prefix(['+', '-', '−']).unwrap_or(plain);
        let (digits, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let is_numeric = digits.chars().all(|c| c.is_ascii_digit() || ['.', ','].contains(&c) || groups_always(c));
        let spelling =
            Self { is_negative: plain.starts_with(['-', '−']), digits, exponent, is_percent: cell.ends_with('%') };
        is_numeric.then_some(spelling)
    }

    /// Its value if that is the decimal mark, and any other mark stands between thousands.
    fn value(&self, mark: char) -> Option<f64> {
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((self.digits, ""));
        let mut groups = whole.split(|c: char| !c.is_ascii_digit());
        let first = groups.next()?;
        let is_grouped = first.len() < whole.len();
        if is_grouped
            && !((1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|group| group.len() == 3))
        {
            return None;
        }
        let whole = String::from_iter(whole.chars().filter(char::is_ascii_digit));
        let shown: f64 = format!("{whole}.{fraction}{}", self.exponent).parse().ok()?;
        let size = if self.is_percent { shown / 100.0 } else { shown };
        size.is_finite().then_some(if self.is_negative { -size } else { size })
    }
}

fn groups_always(mark: char) -> bool {
    mark.is_whitespace() || ['\'', '’'].contains(&mark)
}

impl Marks {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut marks = Self { has_decimal_point: false, has_decimal_comma: false, delimiter };
        for spelling in cells.filter(|cell| cell.contains(['.', ','])).filter_map(Spelling::of) {
            match ['.', ','].map(|mark| spelling.value(mark).is_some()) {
                [true, false] => marks.has_decimal_point = true,
                [false, true] => marks.has_decimal_comma = true,
                _ => {}
            }
        }
        marks
    }

    pub fn number(&self, cell: &str) -> Result<f64> {
        let readings = Spelling::of(cell).map_or([None; 2], |spelling| ['.', ','].map(|mark| spelling.value(mark)));
        let (by_point, by_comma) = match readings {
            [None, None] => return Err(Error::format(format_args!("`{cell:.40}` is not a number"))),
            [Some(by_point), Some(by_comma)] if by_point != by_comma => (by_point, by_comma),
            [Some(only), _] | [_, Some(only)] => return Ok(only),
        };
        match (self.has_decimal_point, self.has_decimal_comma) {
            (true, false) => Ok(by_point),
            (false, true) => Ok(by_comma),
            (false, false) if self.delimiter == b';' && cell.contains(',') => Ok(by_comma),
            (false, false) if self.delimiter != b';' && cell.contains('.') => Ok(by_point),
            (false, false) if self.delimiter == b',' => Ok(by_point),
            _ => Err(Error::format(format_args!(
                "`{cell:.40}` may be {by_point} or {by_comma}; leave out the mark between thousands, or add a decimal"
            ))),
        }
    }

    /// They stand between semicolons or spaces, or else between commas.
    pub fn numbers(&self, cell: &str) -> Result<Vec<f64>> {
        let cell = cell.trim_matches(['(', ')', '[', ']']).trim();
        let has_decimal_commas = self.delimiter != b',' && !self.has_decimal_point;
        let parts: Vec<&str> = if cell.contains(';') {
            cell.split(';').collect()
        } else if cell.contains(' ') {
            cell.split_whitespace().map(|part| part.trim_end_matches(',')).collect()
        } else if has_decimal_commas && cell.matches(',').count() == 1 {
            vec![cell]
        } else {
            cell.split(',').collect()
        };
        parts.into_iter().map(|part| self.number(part.trim())).collect()
    }
}

/// By either decimal mark.
pub fn is_number(cell: &str) -> bool {
    Spelling::of(cell).is_some_and(|spelling| spelling.value('.').or_else(|| spelling.value(',')).is_some())
}

/// Whether a cell says yes or no.
pub fn flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "on" | "wahr" | "vrai" | "verdadero" => Some(true),
        "false" | "no" | "off" | "falsch" | "faux" | "falso" => Some(false),
        _ => None,
    }
}
