//! The node reference, for a terminal and for the manual.

use nestwire::{Input, Kind, Registry, Result, Type};
use nestwire_graph::RecordField;
use nestwire_nodes::protocol::describe_kind;
use std::collections::BTreeMap;
use std::io::Write;

pub fn kinds(kinds: &Registry, out: &mut impl Write) -> Result<()> {
    kinds.iter().try_for_each(|kind| writeln!(out, "{:18}{}", kind.name(), kind.description()))?;
    Ok(writeln!(out, "\n`nestwire nodes KIND` lists the ports of one kind.")?)
}

pub fn kind(kind: &Kind, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}: {}\n\nInputs", kind.name(), kind.description())?;
    inputs(kind)?.iter().try_for_each(|[name, facts, about]| writeln!(out, "  {name}: {facts}\n      {about}"))?;
    for input in kind.inputs() {
        input.record_fields().iter().try_for_each(|field| {
            writeln!(
                out,
                "  {}[].{} = {}\n      {}",
                input.name(),
                field.name,
                default_of(input, field),
                field.description
            )
        })?;
    }
    if kind.holds() {
        writeln!(out, "  Input0, Input1, …: Object\n      What it holds, in order, and then the spare.")?;
    }
    writeln!(out, "\nOutputs")?;
    Ok(outputs(kind).iter().try_for_each(|[name, facts, about]| writeln!(out, "  {name}: {facts}\n      {about}"))?)
}

fn default_of(input: &Input, field: &RecordField) -> String {
    let fields = if let Type::List(Type::Record(fields)) = input.value_type() { *fields } else { &[] };
    match fields.iter().find(|(name, _)| *name == field.name) {
        Some((_, Type::Bool)) => (field.default == 1.0).to_string(),
        Some((_, Type::Choice(names))) => names[field.default as usize].into(),
        _ => field.default.to_string(),
    }
}

/// The name, the type with its default and limits, and the description.
type Port = [String; 3];

fn inputs(kind: &Kind) -> Result<Vec<Port>> {
    let described = describe_kind(kind)?;
    let port = |(index, input): (usize, &Input)| {
        let default = match (input.implicit(), &described["inputs"][index]["default"]) {
            (Some(own), _) => format!(" = each element's {own:?}").to_lowercase(),
            (_, serde_json::Value::Null) => String::new(),
            _ if input.value_type() == Type::Matrix => " = the identity".into(),
            (_, default) => format!(" = {default} {}", input.unit()),
        };
        let field = if input.takes_fields() { " or field" } else { "" };
        [
            input.name().into(),
            format!("{}{field}{}{}", input.value_type(), default.trim_end(), limits(input)),
            input.description().into(),
        ]
    };
    Ok(kind.inputs().enumerate().map(port).collect())
}

fn outputs(kind: &Kind) -> Vec<Port> {
    kind.outputs()
        .map(|output| [output.name().into(), output.value_type().to_string(), output.description().into()])
        .collect()
}

fn limits(input: &Input) -> String {
    let allowed = match (input.value_type(), input.range()) {
        (Type::Choice(names), _) => format!("; one of {}", names.join(", ")),
        (_, Some((least, f64::INFINITY))) => format!("; at least {least}"),
        (_, Some((least, most))) => format!("; from {least} to {most}"),
        _ => String::new(),
    };
    allowed + if input.is_wirable() { "" } else { "; takes no wire" }
}

const INTRODUCTION: &str = "# Nodes

`nestwire nodes --markdown` writes this page from the declarations. An arrow marks an output. A port of the type `Any`
has the type that its node's `type` chooses.";

/// The kinds whose ports are listed once, for all that have them.
const ROLES: [&str; 2] = ["Group", "Join"];

pub fn markdown(kinds: &Registry, out: &mut impl Write) -> Result<()> {
    let ports = |kind: &Kind| {
        let outputs = outputs(kind).into_iter().map(|[name, facts, about]| [format!("`{name}` →"), facts, about]);
        Ok(Vec::from_iter(
            inputs(kind)?.into_iter().map(|[name, facts, about]| [format!("`{name}`"), facts, about]).chain(outputs),
        ))
    };
    let mut common: Vec<Port> = ROLES.iter().map(|name| ports(kinds.get(name)?)).collect::<Result<Vec<_>>>()?.concat();
    common.sort();
    common.dedup();
    let mut families = BTreeMap::<_, Vec<_>>::new();
    kinds.iter().for_each(|kind| families.entry(kind.family()).or_default().push(kind));
    writeln!(out, "{INTRODUCTION}\n\n| Family | Kinds |\n|---|---|")?;
    for (family, kinds) in &families {
        let links =
            Vec::from_iter(kinds.iter().map(|kind| format!("[{}](#{})", kind.name(), kind.name().to_lowercase())));
        writeln!(out, "| {family} | {} |", links.join(", "))?;
    }
    writeln!(out, "\n## Ports that kinds share")?;
    table(&common, out)?;
    for (family, kinds) in families {
        writeln!(out, "\n## {family}")?;
        for kind in kinds {
            let (shared, own): (Vec<_>, Vec<_>) = ports(kind)?.into_iter().partition(|port| common.contains(port));
            writeln!(out, "\n### {}\n\n{}", kind.name(), kind.description())?;
            table(&own, out)?;
            for input in kind.inputs().filter(|input| !input.record_fields().is_empty()) {
                writeln!(
                    out,
                    "\n| Part | Field of `{}` | Default | Range | Meaning |\n|---|---|---|---|---|",
                    input.name()
                )?;
                input.record_fields().iter().try_for_each(|field| {
                    writeln!(
                        out,
                        "| {} | `{}` | {} | {} to {} | {} |",
                        field.part,
                        field.name,
                        default_of(input, field),
                        field.range.0,
                        field.range.1,
                        field.description
                    )
                })?;
            }
            if shared.len() > 1 {
                writeln!(
                    out,
                    "\nAlso {}.",
                    Vec::from_iter(shared.iter().map(|[name, ..]| name.trim_end_matches(" →"))).join(", ")
                )?;
            }
        }
    }
    Ok(())
}

fn table(ports: &[Port], out: &mut impl Write) -> Result<()> {
    if !ports.is_empty() {
        writeln!(out, "\n| Port | Type | Meaning |\n|---|---|---|")?;
    }
    Ok(ports.iter().try_for_each(|port| writeln!(out, "| {} |", port.join(" | ").replace('<', "\\<")))?)
}
