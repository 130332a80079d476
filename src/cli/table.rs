//! `--table`: what each column sets, and the file that each row becomes. All of it is checked before any is written.

use super::arguments::Port;
use super::load::assign;
use super::messages::warn;
use super::sweep::in_a_name;
use nestwire::{Error, Limit, Result, Scene, Type};
use nestwire_formats::table::{Row, Table, flag, key};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub struct Variants {
    table: Table,
    folder: PathBuf,
    /// The columns that set an input.
    inputs: Vec<(usize, Port)>,
    all: Vec<Variant>,
}

pub struct Variant {
    /// As a spreadsheet numbers it.
    pub row: usize,
    /// Among the table's rows.
    index: usize,
    pub out: PathBuf,
}

impl Variants {
    pub fn read(scene: &mut Scene, path: &Path, out: &Path, source: &Path) -> Result<Self> {
        let pattern = Pattern::parse(out)?;
        let ports = ports_by_key(scene);
        let is_known = |name: &str| ports.contains_key(name) || pattern.has(name);
        let table = Table::read(scene.host(), path, is_known, "a parameter, a NODE.INPUT, or a {column} of --out")?;
        if let Some(doubt) = table.doubt() {
            warn(format_args!("{}: {doubt}", path.display()));
        }
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let mut variants = Self { table, folder, inputs: Vec::new(), all: Vec::new() };
        variants
            .find_inputs(scene, &ports, &pattern, path)
            .and_then(|()| variants.name_files(&pattern, [source, path].map(|own| scene.host().absolute(own)), scene))
            .and_then(|()| variants.all.iter().try_for_each(|variant| variants.with(scene, variant, |_| Ok(()))))
            .map_err(|error| error.at(path.display()))?;
        Ok(variants)
    }

    fn find_inputs(&mut self, scene: &Scene, ports: &PortsByKey, pattern: &Pattern, path: &Path) -> Result<()> {
        for (column, name) in self.table.columns.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let candidates = ports.get(&key(name)).map_or(&[][..], Vec::as_slice);
            let exact = Vec::from_iter(candidates.iter().filter(|(spelling, _)| spelling == name));
            let port = match (candidates, &exact[..]) {
                ([], _) if pattern.has(&key(name)) => continue,
                ([], _) => {
                    warn(format_args!(
                        "{}: the column `{name}` names no parameter or input, and is not in --out",
                        path.display()
                    ));
                    continue;
                }
                ([(_, port)], _) | (_, [(_, port)]) => port,
                _ => {
                    return Err(Error::refused(format_args!(
                        "the column `{name}` could set several inputs; use NODE.INPUT with an id"
                    )));
                }
            };
            if scene.node(&port.node)?.input_state(&port.name).is_some_and(|state| !state.wires.is_empty()) {
                return Err(Error::refused(format_args!("the column `{name}` sets an input that a wire overrides")));
            }
            if let Some((earlier, _)) =
                self.inputs.iter().find(|(_, own)| own.node == port.node && own.name == port.name)
            {
                let earlier = &self.table.columns[*earlier];
                return Err(Error::refused(format_args!("the columns `{earlier}` and `{name}` set the same input")));
            }
            self.inputs.push((column, port.clone()));
        }
        Ok(())
    }

    /// `spared` are the files that the command reads.
    fn name_files(&mut self, pattern: &Pattern, spared: [PathBuf; 2], scene: &Scene) -> Result<()> {
        let table = &self.table;
        if table.rows.is_empty() {
            return Err(Error::format("there are no rows under its header"));
        }
        Limit::Frames.check(table.rows.len() as u64).map_err(|error| error.at("with a frame for each row"))?;
        let mut rows_by_file = BTreeMap::new();
        for (index, row) in table.rows.iter().enumerate() {
            let out = pattern.filled(table, index)?;
            // Some file systems ignore letter case.
            if let Some(earlier) = rows_by_file.insert(out.to_lowercase(), row.number) {
                let advice = "put a {column} that tells them apart, or {n}, in the name of --out";
                return Err(Error::refused(format_args!(
                    "rows {earlier} and {} would both be {out}; {advice}",
                    row.number
                )));
            }
            if spared.contains(&scene.host().absolute(out.as_ref())) {
                return Err(Error::refused(format_args!(
                    "row {} would write over {out}, which is being read",
                    row.number
                )));
            }
            scene.check_unlinked(out.as_ref()).map_err(|error| error.at(format_args!("row {}", row.number)))?;
            self.all.push(Variant { row: row.number, index, out: out.into() });
        }
        Ok(())
    }

    /// Those of `--rows`, which may reach past the last.
    pub fn chosen(&self, rows: Option<&RangeInclusive<i32>>) -> Result<&[Variant]> {
        let Some(rows) = rows else { return Ok(&self.all) };
        let count = self.all.len();
        match usize::try_from(*rows.start()) {
            Ok(first) if (1..=count).contains(&first) => Ok(&self.all[first - 1..count.min(*rows.end() as usize)]),
            _ => Err(Error::refused(format_args!("--rows must start from 1 to {count}, as many as the table has"))),
        }
    }

    /// Does some work on the scene as a row sets it. An empty cell leaves its input as the scene has it.
    pub fn with(
        &self,
        scene: &mut Scene,
        variant: &Variant,
        work: impl FnOnce(&mut Scene) -> Result<()>,
    ) -> Result<()> {
        let row = &self.table.rows[variant.index];
        scene.clear_history();
        scene.edit(|edit| {
            for (column, port) in self.inputs.iter().filter(|(column, _)| !row.cell(*column).is_empty()) {
                let value_type = edit.scene().node(&port.node)?.input_type(&port.name)?;
                self.as_setting(row.cell(*column), *column, value_type)
                    .and_then(|text| assign(edit, port, &text))
                    .map_err(|error| self.table.at_cell(error, row, *column))?;
            }
            Ok(())
        })?;
        let outcome = work(scene);
        scene.undo();
        outcome
    }

    /// A cell as `--set` would take it.
    fn as_setting(&self, cell: &str, column: usize, value_type: Type) -> Result<String> {
        Ok(match value_type {
            Type::Float | Type::Int => self.table.number(cell, column)?.to_string(),
            Type::Color if cell.starts_with('#') => cell.into(),
            Type::Vec2 | Type::Vec3 | Type::Color => {
                Vec::from_iter(self.table.numbers(cell, column)?.iter().map(f64::to_string)).join(",")
            }
            Type::Bool => match (flag(cell), cell) {
                (Some(true), _) | (_, "1") => "true".into(),
                (Some(false), _) | (_, "0") => "false".into(),
                _ => return Err(Error::format(format_args!("`{cell:.40}` is neither true nor false"))),
            },
            Type::Choice(choices) => {
                choices.iter().find(|choice| key(choice) == key(cell)).unwrap_or(&cell).to_string()
            }
            Type::Path | Type::Image => self.folder.join(cell).display().to_string(),
            _ => cell.into(),
        })
    }
}

/// For the key of each name that a column may have, the inputs that it could mean, each with its exact spelling.
type PortsByKey = BTreeMap<String, Vec<(String, Port)>>;

fn ports_by_key(scene: &Scene) -> PortsByKey {
    let mut ports = PortsByKey::new();
    let mut add = |spelling: String, node: &str, input: &str| {
        let alike = ports.entry(key(&spelling)).or_default();
        if !alike.iter().any(|(_, port)| port.node == node && port.name == input) {
            alike.push((spelling, Port { node: node.into(), name: input.into() }));
        }
    };
    for (label, node) in scene.parameters() {
        add(label.to_string(), node.id(), "default");
    }
    for node in scene.nodes() {
        for input in node.inputs() {
            for name in [node.id()].into_iter().chain(node.name()) {
                add(format!("{name}.{}", input.name), node.id(), &input.name);
            }
        }
    }
    ports
}

/// The name of `--out`: pieces of text, each with the name in the braces that follow it, and then the rest.
struct Pattern<'a> {
    pieces: Vec<(&'a str, String)>,
    end: &'a str,
}

impl<'a> Pattern<'a> {
    fn parse(out: &'a Path) -> Result<Self> {
        let mut rest = out.to_str().ok_or_else(|| Error::format("with --table, the name of --out must be UTF-8"))?;
        let mut pieces = Vec::new();
        while let Some((text, after)) = rest.split_once('{')
            && let Some((name, later)) = after.split_once('}')
        {
            pieces.push((text, key(name)));
            rest = later;
        }
        if !rest.contains('.') {
            return Err(Error::refused(
                "--out must end in an extension of its own, since a cell may not choose the format",
            ));
        }
        Ok(Self { pieces, end: rest })
    }

    fn has(&self, name: &str) -> bool {
        self.pieces.iter().any(|(_, own)| own == name)
    }

    fn filled(&self, table: &Table, index: usize) -> Result<String> {
        let mut out = String::new();
        for (text, name) in &self.pieces {
            out += text;
            out += &match table.columns.iter().position(|own| key(own) == *name) {
                Some(column) => cell_in_a_name(table, &table.rows[index], column)?,
                None if name == "n" => format!("{:01$}", index + 1, table.rows.len().to_string().len()),
                None => return Err(Error::refused(format_args!("--out has {{{name}}}, and there is no such column"))),
            };
        }
        Ok(out + self.end)
    }
}

fn cell_in_a_name(table: &Table, row: &Row, column: usize) -> Result<String> {
    /// Windows takes these for devices, whatever their extension.
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    const LONGEST: usize = 200;
    let cell = row.cell(column);
    // So that 0,5 and 0.5 name the same file.
    let name = in_a_name(&if table.number(cell, column).is_ok() && !cell.contains('.') {
        cell.replace(',', ".")
    } else {
        cell.into()
    });
    if name.is_empty() || name.len() > LONGEST {
        let cause = format_args!("`{cell:.40}` cannot name a file, which takes from 1 to {LONGEST} letters or digits");
        return Err(table.at_cell(Error::format(cause), row, column));
    }
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_device = DEVICES[..4].contains(&&*stem)
        || stem.len() == 4 && DEVICES[4..].contains(&stem.trim_end_matches(char::is_numeric));
    Ok(if is_device { format!("_{name}") } else { name })
}
