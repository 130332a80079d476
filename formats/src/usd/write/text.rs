//! A layer as text.

use super::layer::{Content, Data, Layer, Prim, Property, Value};
use crate::usd::crate_file::code;
use std::fmt::Display;
use std::io::{Result, Write};

struct Writer<'a> {
    layer: &'a Layer,
    out: &'a mut Vec<u8>,
    depth: usize,
}

pub fn write(layer: &Layer) -> Result<Vec<u8>> {
    let mut bytes = Vec::from(*b"#usda 1.0\n");
    let mut writer = Writer { layer, out: &mut bytes, depth: 0 };
    for (prim, depth) in layer.depth_first() {
        if prim == Layer::ROOT {
            writer.metadata(&layer.prims[prim].metadata, &[])?;
            writeln!(writer.out)?;
        } else {
            writer.close_down_to(depth - 1)?;
            writer.open(&layer.prims[prim])?;
        }
    }
    writer.close_down_to(0)?;
    Ok(bytes)
}

impl Writer<'_> {
    fn start_line(&mut self, text: impl Display) -> Result<()> {
        /// Indenting further would make a deep hierarchy quadratic.
        const MOST_INDENTS: usize = 24;
        write!(self.out, "{:1$}{text}", "", 4 * self.depth.min(MOST_INDENTS))
    }

    fn close_down_to(&mut self, depth: usize) -> Result<()> {
        while self.depth > depth {
            self.depth -= 1;
            self.start_line("}\n")?;
        }
        Ok(())
    }

    fn open(&mut self, prim: &Prim) -> Result<()> {
        writeln!(self.out)?;
        let specifier = if prim.is_class { "class" } else { "def" };
        self.start_line(format_args!("{specifier} {} \"{}\"", prim.type_name, prim.name))?;
        let mut edits = Vec::new();
        if !prim.schemas.is_empty() {
            edits.push(format!("prepend apiSchemas = {:?}", prim.schemas));
        }
        edits.extend(prim.reference.map(|target| format!("prepend references = <{}>", self.layer.path(target))));
        self.metadata(&prim.metadata, &edits)?;
        writeln!(self.out)?;
        self.start_line("{\n")?;
        self.depth += 1;
        prim.properties.iter().try_for_each(|property| self.property(property))
    }

    fn metadata(&mut self, fields: &[(&str, Value)], edits: &[String]) -> Result<()> {
        if fields.is_empty() && edits.is_empty() {
            return Ok(());
        }
        let gap = if self.out.ends_with(b"\n") { "" } else { " " };
        writeln!(self.out, "{gap}(")?;
        self.depth += 1;
        for (field, value) in fields {
            self.start_line(format_args!("{field} = "))?;
            self.value(value)?;
            writeln!(self.out)?;
        }
        edits.iter().try_for_each(|edit| self.start_line(format_args!("{edit}\n")))?;
        self.depth -= 1;
        self.start_line(")")
    }

    fn property(&mut self, property: &Property) -> Result<()> {
        let Property { name, type_name, metadata, .. } = property;
        let declaration = format!("{}{type_name} {name}", if property.is_uniform { "uniform " } else { "" });
        match &property.content {
            Content::Nothing => self.start_line(declaration)?,
            Content::Default(value) => {
                self.start_line(format_args!("{declaration} = "))?;
                self.value(value)?;
                self.metadata(metadata, &[])?;
            }
            Content::Samples(samples) => {
                if !metadata.is_empty() {
                    self.start_line(&declaration)?;
                    self.metadata(metadata, &[])?;
                    writeln!(self.out)?;
                }
                self.start_line(format_args!("{declaration}.timeSamples = {{\n"))?;
                for (frame, value) in samples {
                    self.start_line(format_args!("    {frame}: "))?;
                    self.value(value)?;
                    writeln!(self.out, ",")?;
                }
                self.start_line("}")?;
            }
            Content::Connection(prim, output) => {
                self.start_line(format_args!("{declaration}.connect = <{}.{output}>", self.layer.path(*prim)))?;
            }
            Content::Targets(targets) => {
                let paths = Vec::from_iter(targets.iter().map(|&target| format!("<{}>", self.layer.path(target))));
                match &paths[..] {
                    [path] => self.start_line(format_args!("rel {name} = {path}"))?,
                    _ => self.start_line(format_args!("rel {name} = [{}]", paths.join(", ")))?,
                }
            }
        }
        writeln!(self.out)
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        let (type_code, width) = value.code_and_width();
        let out = &mut *self.out;
        out.extend(value.is_array().then_some(b'['));
        match &value.data {
            Data::Bools(all) => list(out, all.iter(), plain),
            Data::Ints(all) => list(out, all.iter(), plain),
            Data::Longs(all) => list(out, all.iter(), plain),
            Data::Floats(all) if matches!(type_code, code::QUATF | code::QUATH) => {
                list(out, all.as_chunks().0.iter(), |out, &[x, y, z, w]| tuple(out, &[w, x, y, z]))
            }
            Data::Floats(all) => list(out, all.chunks(width), tuple),
            Data::Doubles(all) if type_code == code::MATRIX4D => list(out, all.chunks(width), |out, matrix| {
                write!(out, "( ")?;
                list(out, matrix.chunks(4), tuple)?;
                write!(out, " )")
            }),
            Data::Doubles(all) => list(out, all.chunks(width), tuple),
            Data::Words(all) if type_code == code::ASSET => list(out, all.iter(), |out, path| write!(out, "@{path}@")),
            Data::Words(all) => list(out, all.iter(), |out, word| quoted(out, word)),
        }?;
        out.extend(value.is_array().then_some(b']'));
        Ok(())
    }
}

fn list<T>(
    out: &mut Vec<u8>,
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut Vec<u8>, T) -> Result<()>,
) -> Result<()> {
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.extend(b", ");
        }
        write(out, item)?;
    }
    Ok(())
}

fn plain(out: &mut Vec<u8>, item: impl Display) -> Result<()> {
    write!(out, "{item}")
}

fn tuple<T: Display>(out: &mut Vec<u8>, numbers: &[T]) -> Result<()> {
    if let [number] = numbers {
        return plain(out, number);
    }
    write!(out, "(")?;
    list(out, numbers.iter(), plain)?;
    write!(out, ")")
}

fn quoted(out: &mut Vec<u8>, text: &str) -> Result<()> {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    write!(out, "\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\0', ""))
}
