//! A table as loose points, with an attribute for each column.

use super::cells::is_number;
use super::{Row, Table, flag, key};
use crate::file_node::Up;
use crate::precision::origin_for;
use glam::{DAffine3, DVec3};
use nestwire_graph::{Attribute, Color, Domain, Error, Geometry, IndexLists, Mesh, Result, Run, Source, kind};
use rustc_hash::FxHashMap;
use std::path::PathBuf;

kind! {
    /// A point for each row of a CSV file. Each other column is an attribute, named in lower case with `_` for spaces.
    pub struct CsvPoints {
        /// A column of numbers, vectors, flags or #rrggbb colours stays that. Words are numbered from 0, as they first appear.
        #[port(unwirable())]
        path: Option<PathBuf> = None,
        /// The column that has each point's X, in any letter case; empty for zero.
        x: String = "x".into(),
        /// The same for Y.
        y: String = "y".into(),
        /// The same for Z. If there is no `z`, it is zero.
        z: String = "z".into(),
        /// The axis that points up in it.
        up: Up = Up::Y,
        /// The length of one of its units.
        #[port(at_least(1e-12), measured_in("m"))]
        unit: f64 = 1.0,
        /// What is taken off each X, Y and Z first, as the file has them. It brings map coordinates near.
        origin: DVec3 = DVec3::ZERO,
    }
}

impl Source for CsvPoints {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Some(path) = &self.path else { return Ok(Geometry::default()) };
        let axes = [&self.x, &self.y, &self.z].map(|name| key(name));
        let named = Vec::from_iter(axes.iter().filter(|name| !name.is_empty()).map(|name| format!("`{name}`")));
        if named.is_empty() {
            return Err(Error::refused("name a column in `x`, `y` or `z`"));
        }
        let is_axis = |name: &str| !name.is_empty() && axes.iter().any(|axis| axis == name);
        let table = Table::read(run.host(), path, is_axis, &named.join(" or "))?;
        if let Some(doubt) = table.doubt() {
            run.warn(doubt);
        }
        run.reserve(table.rows.len() as u64)?;
        self.points(&table, &axes, run).map_err(|error| error.at(path.display()))
    }
}

impl CsvPoints {
    fn points(&self, table: &Table, axes: &[String; 3], run: &mut Run) -> Result<Geometry> {
        let keys = Vec::from_iter(table.columns.iter().map(|name| key(name)));
        let mut places = vec![DVec3::ZERO; table.rows.len()];
        for (axis, name) in axes.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let column = match keys.iter().position(|own| own == name) {
                Some(column) => column,
                None if axis == 2 && name == "z" => {
                    if let Some(alike) =
                        keys.iter().find(|own| own.split(|c: char| !c.is_alphanumeric()).next() == Some("z"))
                    {
                        run.warn(format!("there is no column `z`, so Z is zero; set `z` to `{alike}` if that has it"));
                    }
                    continue;
                }
                None => {
                    return Err(nestwire_graph::not_found("there is no column", name, keys.iter().map(|own| &**own)));
                }
            };
            for (place, row) in places.iter_mut().zip(&table.rows) {
                place[axis] = (number_in(table, row, column)? - self.origin[axis]) * self.unit;
            }
        }
        if origin_for(places.iter().copied()) != DVec3::ZERO {
            let [x, y, z] = (places[0] / self.unit + self.origin).round().to_array();
            run.warn(format!(
                "its points lie so far out that a modifier would round them; set `origin` to {x}, {y}, {z}"
            ));
        }
        if self.up == Up::Z {
            places.iter_mut().for_each(|place| *place = DVec3::new(place.x, place.z, 0.0 - place.y));
        }
        // Map coordinates have more digits than a mesh keeps.
        let origin = origin_for(places.iter().copied());
        let mut mesh =
            Mesh::new(places.iter().map(|place| (place - origin).as_vec3()).collect(), IndexLists::default())?;
        for (column, name) in keys.iter().enumerate().filter(|(_, name)| !name.is_empty() && !axes.contains(name)) {
            run.proceed()?;
            if let Some(row) = table.rows.iter().find(|row| is_blank(row.cell(column))) {
                run.warn(format!("`{name}` has cells without a value, as in row {}, which count as zero", row.number));
            }
            mesh.set_attribute(name, attribute_of(table, column, run)?)?;
        }
        Ok(Geometry::from(mesh).placed(DAffine3::from_translation(origin)))
    }
}

fn number_in(table: &Table, row: &Row, column: usize) -> Result<f64> {
    let number = match row.cell(column) {
        "" => Err(Error::format("the cell is empty")),
        cell => table.number(cell, column),
    };
    number.map_err(|error| table.at_cell(error, row, column))
}

fn is_blank(cell: &str) -> bool {
    ["", "-", "n/a", "#n/a", "na", "nan", "null"].iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

/// A column is what most of its cells are. A cell that is something else is then a slip, and refused.
fn attribute_of(table: &Table, column: usize, run: &mut Run) -> Result<Attribute> {
    let cells = || table.rows.iter().map(|row| row.cell(column));
    let filled = cells().filter(|cell| !is_blank(cell)).count();
    let is_mostly = |test: &dyn Fn(&str) -> bool| 2 * cells().filter(|cell| test(cell)).count() >= filled;
    if is_mostly(&is_number) {
        let numbers = each_cell(table, column, 0.0, |cell| table.number(cell, column))?;
        if numbers.iter().all(|number| number.fract() == 0.0 && number.abs() < 1e15) {
            return Ok(Attribute::ints(Domain::Point, numbers.into_iter().map(|number| number as i64).collect()));
        }
        return Ok(Attribute::new(Domain::Point, 1, numbers.into_iter().map(|number| number as f32).collect()));
    }
    let slip =
        |cell: &str, what: &str| Error::format(format_args!("`{cell:.40}` is not {what}, as most of its column is"));
    if is_mostly(&|cell| flag(cell).is_some()) {
        let flags = each_cell(table, column, false, |cell| flag(cell).ok_or_else(|| slip(cell, "yes or no")))?;
        return Ok(Attribute::bools(Domain::Point, flags));
    }
    if is_mostly(&|cell| Color::from_hex(cell).is_some()) {
        let colors =
            each_cell(table, column, Color::BLACK, |cell| Color::from_hex(cell).ok_or_else(|| slip(cell, "a colour")))?;
        return Ok(Attribute::floats(Domain::Point, colors.into_iter().map(|color| color.0.map(|own| own as f32))));
    }
    for width in 2..=4 {
        let vector = |cell: &str| table.numbers(cell, column).ok().filter(|numbers| numbers.len() == width);
        if is_mostly(&|cell| vector(cell).is_some()) {
            let vectors =
                each_cell(table, column, vec![0.0; width], |cell| vector(cell).ok_or_else(|| slip(cell, "a vector")))?;
            return Ok(Attribute::new(
                Domain::Point,
                width,
                vectors.into_iter().flatten().map(|own| own as f32).collect(),
            ));
        }
    }
    let is_amount =
        |cell: &str| cell.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit());
    if is_mostly(&is_amount) {
        let name = &table.columns[column];
        run.warn(format!("`{name}` has more than numbers in its cells, such as units, so they are numbered as words"));
    }
    let mut words = FxHashMap::default();
    let number = |cell: &str| {
        let next = words.len() as i64;
        Ok(*words.entry(key(cell)).or_insert(next))
    };
    Ok(Attribute::ints(Domain::Point, each_cell(table, column, 0, number)?))
}

fn each_cell<T: Clone>(
    table: &Table,
    column: usize,
    blank: T,
    mut read: impl FnMut(&str) -> Result<T>,
) -> Result<Vec<T>> {
    let value = |row: &Row| match row.cell(column) {
        cell if is_blank(cell) => Ok(blank.clone()),
        cell => read(cell).map_err(|error| table.at_cell(error, row, column)),
    };
    table.rows.iter().map(value).collect()
}
