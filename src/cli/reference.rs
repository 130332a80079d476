//! The node reference, for a terminal and for the manual.

use nestwire::{Error, ErrorKind, Input, Kind, Output, Registry, Result, Type};
use nestwire_graph::RecordField;
use nestwire_nodes::search::{Found, search};
use nestwire_protocol::describe_input;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::io::Write;

const INTRODUCTION: &str = "# Nodes

`nestwire nodes --markdown` writes this page from the declarations. An arrow marks an output. A port of the type `Any`
has the type that its node's `type` chooses.";

/// The kinds whose ports are listed once, for all that have them.
const ROLES: [&str; 2] = ["Group", "Join"];

/// What the reference says of one port.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PortEntry {
    name: String,
    is_output: bool,
    /// Its type, with its default and its limits.
    facts: String,
    description: String,
}

impl PortEntry {
    fn of_input(input: &Input) -> Result<Self> {
        let default = match (input.implicit(), &describe_input(input)?["default"]) {
            (Some(own), _) => format!(" = each element's {own:?}").to_lowercase(),
            (_, Json::Null) => String::new(),
            (_, default) if default.as_f64().is_some_and(|number| number.abs() == f64::MAX) => " = no limit".into(),
            _ if input.value_type() == Type::Matrix => " = the identity".into(),
            (_, default) => format!(" = {default} {}", input.unit()),
        };
        let or_field = if input.takes_fields() { " or field" } else { "" };
        let facts = format!("{}{or_field}{}{}", input.value_type(), default.trim_end(), limits(input));
        Ok(Self { name: input.name().into(), is_output: false, facts, description: input.description().into() })
    }

    fn of_output(output: &Output) -> Self {
        let facts = output.value_type().to_string();
        Self { name: output.name().into(), is_output: true, facts, description: output.description().into() }
    }

    fn all_of(kind: &Kind) -> Result<Vec<Self>> {
        kind.inputs().map(Self::of_input).chain(kind.outputs().map(Self::of_output).map(Ok)).collect()
    }

    fn print(&self, out: &mut impl Write) -> Result<()> {
        Ok(writeln!(out, "  {}: {}\n      {}", self.name, self.facts, self.description)?)
    }
}

fn limits(input: &Input) -> String {
    let allowed = match (input.value_type(), input.range()) {
        (Type::Choice(_), _) => format!("; one of {}", input.choices().join(", ")),
        (_, Some((least, f64::INFINITY))) => format!("; at least {least}"),
        (_, Some((least, most))) => format!("; from {least} to {most}"),
        _ => String::new(),
    };
    allowed + if input.is_wirable() { "" } else { "; takes no wire" }
}

fn default_of(input: &Input, field: &RecordField) -> String {
    let fields = if let Type::List(Type::Record(fields)) = input.value_type() { *fields } else { &[] };
    match fields.iter().find(|(name, _)| *name == field.name) {
        Some((_, Type::Bool)) => (field.default == 1.0).to_string(),
        Some((_, Type::Choice(names))) => names[field.default as usize].into(),
        _ => field.default.to_string(),
    }
}

pub fn kinds(kinds: &Registry, out: &mut impl Write) -> Result<()> {
    for kind in kinds.iter() {
        writeln!(out, "{:18}{}", kind.name(), kind.description())?;
    }
    Ok(writeln!(out, "\n`nestwire nodes KIND` lists the ports of one kind, and `--find WORDS` looks for one.")?)
}

pub fn find(kinds: &Registry, words: &str, out: &mut impl Write) -> Result<()> {
    let found = search(kinds.iter(), words);
    if found.is_empty() {
        return Err(Error::new(ErrorKind::NotFound, format_args!("no kind of node matches `{words}`")));
    }
    for Found { kind, .. } in found {
        writeln!(out, "{:18}{}", kind.name(), kind.description())?;
    }
    Ok(())
}

pub fn kind(kind: &Kind, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}: {}\n\nInputs", kind.name(), kind.description())?;
    for input in kind.inputs() {
        PortEntry::of_input(input)?.print(out)?;
    }
    for input in kind.inputs() {
        for field in input.record_fields() {
            let default = default_of(input, field);
            writeln!(out, "  {}[].{} = {default}\n      {}", input.name(), field.name, field.description)?;
        }
    }
    if kind.holds() {
        writeln!(out, "  Input0, Input1, …: Object\n      What it holds, in order, and then the spare.")?;
    }
    writeln!(out, "\nOutputs")?;
    for output in kind.outputs() {
        PortEntry::of_output(output).print(out)?;
    }
    Ok(())
}

pub fn markdown(kinds: &Registry, out: &mut impl Write) -> Result<()> {
    let mut common = Vec::new();
    for role in ROLES {
        common.extend(PortEntry::all_of(kinds.get(role)?)?);
    }
    common.sort();
    common.dedup();
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for kind in kinds.iter() {
        families.entry(kind.family()).or_default().push(kind);
    }

    writeln!(out, "{INTRODUCTION}\n\n| Family | Kinds |\n|---|---|")?;
    for (family, kinds) in &families {
        let links = kinds.iter().map(|kind| format!("[{}](#{})", kind.name(), kind.name().to_lowercase()));
        writeln!(out, "| {family} | {} |", Vec::from_iter(links).join(", "))?;
    }
    writeln!(out, "\n## Ports that kinds share")?;
    port_table(&common, out)?;
    for (family, kinds) in families {
        writeln!(out, "\n## {family}")?;
        for kind in kinds {
            kind_section(kind, &common, out)?;
        }
    }
    Ok(())
}

fn kind_section(kind: &Kind, common: &[PortEntry], out: &mut impl Write) -> Result<()> {
    let (shared, own): (Vec<_>, Vec<_>) = PortEntry::all_of(kind)?.into_iter().partition(|port| common.contains(port));
    writeln!(out, "\n### {}\n\n{}", kind.name(), kind.description())?;
    port_table(&own, out)?;
    for input in kind.inputs().filter(|input| !input.record_fields().is_empty()) {
        field_table(input, out)?;
    }
    if shared.len() > 1 {
        writeln!(out, "\nAlso {}.", Vec::from_iter(shared.iter().map(|port| format!("`{}`", port.name))).join(", "))?;
    }
    Ok(())
}

fn port_table(ports: &[PortEntry], out: &mut impl Write) -> Result<()> {
    if !ports.is_empty() {
        writeln!(out, "\n| Port | Type | Meaning |\n|---|---|---|")?;
    }
    for PortEntry { name, is_output, facts, description } in ports {
        let arrow = if *is_output { " →" } else { "" };
        writeln!(out, "{}", format!("| `{name}`{arrow} | {facts} | {description} |").replace('<', "\\<"))?;
    }
    Ok(())
}

fn field_table(input: &Input, out: &mut impl Write) -> Result<()> {
    writeln!(out, "\n| Part | Field of `{}` | Default | Range | Meaning |\n|---|---|---|---|---|", input.name())?;
    for field in input.record_fields() {
        let RecordField { part, name, description, range: (least, most), .. } = field;
        writeln!(out, "| {part} | `{name}` | {} | {least} to {most} | {description} |", default_of(input, field))?;
    }
    Ok(())
}
