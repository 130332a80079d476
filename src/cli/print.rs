//! The tree and the graph as text.

use nestwire::{Node, Result, Scene};
use std::io::Write;

/// Deeper levels show their depth as a number, since indenting them all would take quadratic space.
const DEEPEST_INDENT: usize = 40;

pub fn tree(scene: &Scene, out: &mut impl Write) -> Result<()> {
    let mut waiting = vec![(scene.node(nestwire::ROOT)?, 0, None)];
    while let Some((node, depth, port)) = waiting.pop() {
        let mut indent = "  ".repeat(depth.min(DEEPEST_INDENT));
        if depth > DEEPEST_INDENT {
            indent += &format!("[{depth}] ");
        }
        let port = port.map(|index| format!("Input{index}: ")).unwrap_or_default();
        let name = node.name().map(|name| format!(" {name:?}")).unwrap_or_default();
        writeln!(out, "{indent}{port}{} ({}){name}", node.id(), node.kind().name())?;
        for input in node.inputs().take_while(|input| !input.nests) {
            for wire in &input.wires {
                writeln!(out, "{indent}  {} <- {}.{}", input.name, wire.node, wire.output)?;
            }
        }
        waiting.extend(node.held().enumerate().rev().map(|(index, held)| (held, depth + 1, Some(index))));
    }
    Ok(())
}

const DOT_HEAD: &str = "digraph scene {\n    rankdir=LR;\n    node [shape=box, style=rounded];";

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n"))
}

fn declare(node: Node, out: &mut impl Write) -> Result<()> {
    let label = quoted(&format!("{}\n{}", node.label(), node.kind().name()));
    Ok(writeln!(out, "    {} [label={label}];", quoted(node.id()))?)
}

pub fn module_graph(scene: &Scene, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{DOT_HEAD}")?;
    for caller in [scene.root()].into_iter().chain(scene.modules()) {
        declare(caller, out)?;
        let called = caller.own_nodes().filter_map(Node::module);
        let mut called = Vec::from_iter(called.map(Node::id));
        called.sort_unstable();
        for calls in called.chunk_by(|a, b| a == b) {
            writeln!(out, "    {} -> {} [label=\"× {}\"];", quoted(caller.id()), quoted(calls[0]), calls.len())?;
        }
    }
    Ok(writeln!(out, "}}")?)
}

pub fn dot(scene: &Scene, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{DOT_HEAD}")?;
    for node in scene.nodes() {
        declare(node, out)?;
        for input in node.inputs() {
            for wire in &input.wires {
                let label =
                    if input.nests { input.name.clone() } else { format!("{} → {}", wire.output, input.name) };
                let style = if input.nests { "bold" } else { "dashed" };
                let [from, to, label] = [wire.node, node.id(), &label].map(quoted);
                writeln!(out, "    {from} -> {to} [label={label}, style={style}];")?;
            }
        }
    }
    Ok(writeln!(out, "}}")?)
}
