//! Numbers and flags as they are spelled in cells.
//!
//! `1,234` and `1.234` can each be read two ways. The other numbers of the column decide. Failing those, the delimiter
//! and the other columns must agree, or the cell is refused.

use nestwire_graph::{Error, Result};

/// The decimal marks that some cells are known to have.
#[derive(Clone, Copy, Default, PartialEq)]
struct Evidence {
    point: bool,
    comma: bool,
}

const NONE: Evidence = Evidence { point: false, comma: false };
const POINT: Evidence = Evidence { point: true, comma: false };
const COMMA: Evidence = Evidence { point: false, comma: true };

/// What is known of the decimal mark in one column.
pub struct Marks {
    own: Evidence,
    of_table: Evidence,
    delimiter: u8,
}

impl Evidence {
    fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut evidence = NONE;
        for spelling in cells.filter(|cell| cell.contains(['.', ','])).filter_map(Spelling::of) {
            let [by_point, by_comma] = ['.', ','].map(|mark| spelling.value(mark).is_some());
            evidence.point |= by_point && !by_comma;
            evidence.comma |= by_comma && !by_point;
        }
        evidence
    }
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
    pub fn of_columns<'a>(columns: impl Iterator<Item = impl Iterator<Item = &'a str>>, delimiter: u8) -> Vec<Self> {
        let all = Vec::from_iter(columns.map(Evidence::of));
        let of_table = Evidence { point: all.iter().any(|own| own.point), comma: all.iter().any(|own| own.comma) };
        all.into_iter().map(|own| Self { own, of_table, delimiter }).collect()
    }

    /// The decimal mark for a cell that can be read both ways, and has that mark in it.
    fn decide(&self, in_cell: Evidence) -> Option<Evidence> {
        let usual = if self.delimiter == b';' { COMMA } else { POINT };
        match self.of_table {
            _ if self.own == POINT || self.own == COMMA => Some(self.own),
            shown if shown == in_cell || shown == usual => Some(shown),
            NONE if in_cell == usual || self.delimiter == b',' => Some(usual),
            _ => None,
        }
    }

    pub fn number(&self, cell: &str) -> Result<f64> {
        let readings = Spelling::of(cell).map_or([None; 2], |spelling| ['.', ','].map(|mark| spelling.value(mark)));
        let (by_point, by_comma) = match readings {
            [None, None] => return Err(Error::format(format_args!("`{cell:.40}` is not a number"))),
            [Some(by_point), Some(by_comma)] if by_point != by_comma => (by_point, by_comma),
            [Some(only), _] | [_, Some(only)] => return Ok(only),
        };
        match self.decide(if cell.contains('.') { POINT } else { COMMA }) {
            Some(POINT) => Ok(by_point),
            Some(COMMA) => Ok(by_comma),
            _ => Err(Error::format(format_args!(
                "`{cell:.40}` may be {by_point} or {by_comma}; leave out the mark between thousands, or add a decimal"
            ))),
        }
    }

    /// They stand between semicolons or spaces, or else between commas.
    pub fn numbers(&self, cell: &str) -> Result<Vec<f64>> {
        let cell = cell.trim_matches(['(', ')', '[', ']']).trim();
        let has_decimal_commas = self.delimiter != b',' && !self.own.point;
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
