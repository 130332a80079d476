//! CSV files, as spreadsheets save them and people type them.
//!
//! The reader is told which names of columns mean something. The header is the row that has the most of those, under
//! the delimiter that brings out the most, so a title above it or a comma within a number misleads neither.

mod cells;
pub(crate) mod points;

use crate::text;
use cells::Marks;
pub use cells::flag;
use csv::{ReaderBuilder, StringRecord, Trim};
use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Host, Result};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is looked for among so many rows.
const FIRST_ROWS: usize = 50;
/// What a table takes for each byte of its file, if its cells are short.
const BYTES_FOR_A_BYTE: u64 = 24;

/// The rows under a header.
pub struct Table {
    /// The name of each column, which may be empty.
    pub columns: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    /// For each column.
    marks: Vec<Marks>,
}

/// One line of cells.
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    /// The byte at which it starts.
    start: usize,
    cells: StringRecord,
}

impl Row {
    /// Without the spaces around it. A row that ends early has empty cells.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default();
        // Quotes that follow a space are no CSV, but are often typed.
        let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        unquoted.filter(|inner| !inner.contains('"')).unwrap_or(cell)
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    /// Up to its last cell that is not empty.
    fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }
}

/// Equal for names that differ only in letter case, in spaces for underscores, or in the mark of a comment before them.
pub fn key(name: &str) -> String {
    let name = name.trim_start_matches(['#', '/']);
    Vec::from_iter(name.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty()))
        .join("_")
        .to_lowercase()
}

impl Table {
    /// `is_known` takes the [`key`] of a name, and `expected` says in words which those are.
    pub fn read(host: &Host, path: &Path, is_known: impl Fn(&str) -> bool, expected: &str) -> Result<Self> {
        let bytes = host.read(path)?;
        check_room(bytes.len() as u64, BYTES_FOR_A_BYTE)
            .and_then(|()| Self::parse(&text::decode(&bytes), is_known, expected))
            .map_err(|error| error.at(path.display()))
    }

    fn parse(text: &str, is_known: impl Fn(&str) -> bool, expected: &str) -> Result<Self> {
        if text.contains('\0') {
            return Err(Error::format("it is no text; save the sheet as CSV"));
        }
        // macOS keeps an accent apart from its letter.
        let text = String::from_iter(text.replace("\r\n", "\n").replace('\r', "\n").nfc());
        let mut best: Option<(_, u8, usize)> = None;
        for delimiter in DELIMITERS {
            let rows = Vec::from_iter(rows_of(&text, delimiter).take(FIRST_ROWS));
            for (index, row) in rows.iter().enumerate() {
                let known = row.all().filter(|name| is_known(&key(name))).count();
                let fitting = rows[index + 1..].iter().all(|later| later.width() <= row.width());
                let merit = (known, row.width(), fitting);
                if known > 0 && best.is_none_or(|(most, ..)| merit > most) {
                    best = Some((merit, delimiter, index));
                }
            }
        }
        let missing = || Error::format(format_args!("it has no header that names {expected}"));
        let (_, delimiter, index) = best.ok_or_else(missing)?;
        let mut rows = rows_of(&text, delimiter).skip(index);
        let header = rows.next().ok_or_else(missing)?;
        let rows = Vec::from_iter(rows);
        let columns = Vec::from_iter(header.all().map(String::from));
        let marks =
            Marks::of_columns((0..columns.len()).map(|column| rows.iter().map(move |row| row.cell(column))), delimiter);
        let table = Self { columns, rows, marks };
        table.check(&text)?;
        Ok(table)
    }

    fn check(&self, text: &str) -> Result<()> {
        let mut keys = rustc_hash::FxHashSet::default();
        if let Some(name) = self.columns.iter().find(|name| !name.is_empty() && !keys.insert(key(name))) {
            return Err(Error::format(format_args!("two columns are named `{name}`")));
        }
        if let Some(row) = self.rows.iter().find(|row| row.width() > self.columns.len()) {
            let cause = "it has more cells than the header; put quotes around a cell that has the delimiter in it";
            return Err(Error::format(cause).at(format_args!("row {}", row.number)));
        }
        // A quote that is never closed takes all later rows into its cell.
        if let Some(row) = self.rows.last()
            && row.all().any(|cell| cell.contains('\n'))
            && text[row.start..].matches('"').count() % 2 == 1
        {
            return Err(Error::format("a quote is never closed").at(format_args!("row {}", row.number)));
        }
        Ok(())
    }

    /// A warning, if the last row seems to add the others up.
    pub fn doubt(&self) -> Option<String> {
        let last = self.rows.last()?;
        let is_total = ["total", "totals", "sum", "grand_total"].contains(&key(last.cell(0)).trim_end_matches(':'));
        is_total.then(|| format!("row {} looks like a total, and is taken as any other", last.number))
    }

    /// Names a cell in an error about it.
    pub fn at_cell(&self, error: Error, row: &Row, column: usize) -> Error {
        error.at(format_args!("row {}, column `{}`", row.number, self.columns[column]))
    }

    /// The number in a cell, by the decimal mark of its column.
    pub fn number(&self, cell: &str, column: usize) -> Result<f64> {
        self.marks[column].number(cell)
    }

    /// The parts of a vector or a colour.
    pub fn numbers(&self, cell: &str, column: usize) -> Result<Vec<f64>> {
        self.marks[column].numbers(cell)
    }
}

fn rows_of(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let reader =
        builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter).from_reader(text.as_bytes());
    let mut number = 0;
    // Text cannot fail to be read. The reader passes over empty lines, which a spreadsheet counts as rows.
    let numbered = reader.into_records().flatten().map(move |cells| {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        number += 1 + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        Row { number, start, cells }
    });
    numbered.filter(|row| row.width() > 0)
}
