//! What the command line takes.

use super::sweep::Sweep;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use nestwire::{ExportOptions, Limit, Preference, Side};
use nestwire_formats::listed_extensions;
use nestwire_protocol::metres_in;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// A dataflow node-graph runtime for 3D scenes.
///
/// Without a command, it opens the editor.
///
/// FILE is a scene (.ron) or a model. NODE is an id, or a display name that only one node has.
#[derive(Parser)]
#[command(version, after_help = format!("Models: {}", listed_extensions(nestwire::Format::is_read)))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub window: Window,
    /// Change a limit (repeatable): elements, nesting, file_bytes, image_pixels, message_bytes, frames,
    /// memory_bytes, undo_bytes or cache_bytes
    #[arg(long, global = true, value_name = "NAME=N", value_parser = limit)]
    pub limit: Vec<(Limit, u64)>,
}

impl Arguments {
    /// Only `--limit` may stand before a command: the rest there is the editor's.
    pub fn of_process() -> Self {
        let given = Self::command().get_matches();
        let is_misplaced =
            |id: &clap::Id| id != "limit" && given.value_source(id.as_str()) == Some(ValueSource::CommandLine);
        if given.subcommand().is_some() && given.ids().any(is_misplaced) {
            misused("a file and its options go after the command")
        }
        Self::from_arg_matches(&given).unwrap_or_else(|error| error.exit())
    }
}

pub fn misused(message: &str) -> ! {
    Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}

#[derive(Args)]
pub struct Window {
    /// A scene or a model to open in the editor
    pub file: Option<PathBuf>,
    /// Also serve the protocol to the editor, on a socket that only you can open
    #[arg(long, value_name = "PATH")]
    pub listen: Option<PathBuf>,
    #[command(flatten)]
    pub model: Model,
}

#[derive(Subcommand)]
pub enum Command {
    /// Evaluate, and print counts, bounds and errors
    Eval {
        #[command(flatten)]
        source: Source,
        /// Print this value instead (repeatable)
        #[arg(long, value_name = "NODE.PORT", value_parser = port)]
        get: Vec<Port>,
        /// Print JSON, one line a frame
        #[arg(long)]
        json: bool,
    },
    /// Print the tree with its ports and wires
    Tree {
        /// A scene or a model
        file: PathBuf,
        #[command(flatten)]
        model: Model,
        /// Print Graphviz
        #[arg(long)]
        dot: bool,
        /// Show only which module draws which, and how often
        #[arg(long, requires = "dot")]
        modules: bool,
    },
    /// Check that graph and tree agree, types fit, and kept results equal fresh ones
    Check {
        #[command(flatten)]
        source: Source,
        /// Also check that each drawn object is a sound solid: closed, manifold, facing out, and nowhere crossing itself
        #[arg(long)]
        solid: bool,
    },
    /// Apply modifiers, in the order given
    Apply {
        #[command(flatten)]
        source: Source,
        /// The modifiers
        #[arg(required = true, value_name = "NODE")]
        nodes: Vec<String>,
        /// Where to write the result, in any format of `export`
        #[arg(short, long)]
        out: PathBuf,
        /// Go on where this command was stopped, and keep the files that it had written
        #[arg(long)]
        resume: bool,
    },
    /// Write the scene (.ron) or a model, by extension
    ///
    /// glTF and USD get the motion over the scene's frames, or over --frames. With --frame or #### they are stills.
    #[command(after_help = format!("Models: {}", listed_extensions(nestwire::Format::is_written)))]
    Export {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        format: Format,
    },
    /// Render a .png or an .exr, or a .gif over the scene's frames or over --frames
    Render {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Output,
        /// In pixels
        #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
        size: [u32; 2],
        /// Look through this camera [default: the scene's first, or a view of all that is drawn]
        #[arg(long, value_name = "NODE")]
        camera: Option<String>,
        /// Leave the background clear, but for the shadow on the floor
        #[arg(long)]
        transparent: bool,
        /// Let light bounce, with this many paths for each pixel [default: only where the scene needs it, up to 64]
        #[arg(long, value_name = "N")]
        samples: Option<u32>,
        /// Brighten the picture; each stop doubles the light
        #[arg(long, value_name = "STOPS", default_value = "0", allow_negative_numbers = true, value_parser = finite)]
        exposure: f64,
    },
    /// Merge two versions of a scene node by node, as git's merge driver or by hand
    ///
    /// The status is 0 if they were merged. On a conflict it is 1, and nothing is written.
    Merge(Merge),
    /// Print what changed between two versions of a scene, node by node
    #[command(override_usage = "nestwire diff [OPTIONS] <OLD> <NEW>")]
    Diff {
        /// The old and the new version, or the arguments that git gives an external diff
        #[arg(required = true, value_name = "OLD NEW")]
        files: Vec<PathBuf>,
        /// List each move on the canvas, rather than count them
        #[arg(long)]
        canvas: bool,
    },
    /// Print the script that completes these commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Serve the JSON-RPC protocol on standard input and output
    Serve {
        /// A scene or a model to start with
        file: Option<PathBuf>,
        #[command(flatten)]
        model: Model,
        #[command(flatten)]
        overrides: Overrides,
    },
    /// Print the node reference
    Nodes {
        /// Describe this kind in full
        kind: Option<String>,
        /// Describe all kinds in full, as Markdown
        #[arg(long, conflicts_with = "kind")]
        markdown: bool,
        /// List the kinds that suit these words, which may be the name of a node in Blender
        #[arg(long, value_name = "WORDS", conflicts_with_all = ["kind", "markdown"])]
        find: Option<String>,
    },
}

#[derive(Args, Clone)]
pub struct Source {
    /// A scene or a model
    pub file: PathBuf,
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub overrides: Overrides,
    /// Each frame from A to B, both included
    #[arg(long, value_name = "A..B", value_parser = frames, conflicts_with = "frame", allow_hyphen_values = true)]
    pub frames: Option<RangeInclusive<i32>>,
    /// The row of a table that is being written, for messages.
    #[arg(skip)]
    pub row: Option<usize>,
}

#[derive(Args)]
pub struct Format {
    /// Write this node alone, with what it holds
    #[arg(long, value_name = "NODE")]
    only: Option<String>,
    /// glTF: write the copies of a mesh as GPU instances, each with its colour and attributes
    #[arg(long)]
    instancing: bool,
    /// glTF: round vertices to 8 and 16 bits
    #[arg(long)]
    quantize: bool,
    /// glTF: compress it by meshopt, without loss
    #[arg(long)]
    compress: bool,
    /// STL, OBJ, PLY: the axis that points up in the file
    #[arg(long, value_name = "AXIS", value_enum, ignore_case = true, default_value = "y")]
    out_up: Axis,
    /// STL, OBJ, PLY: the file's unit, as for --unit
    #[arg(long, value_name = "UNIT", default_value = "m", value_parser = metres_in)]
    out_unit: f64,
    /// Also write each texture beside it, as NAME_normal.png and so on
    #[arg(long)]
    maps: bool,
}

impl Format {
    pub fn options(self) -> ExportOptions {
        let mut options = ExportOptions::default();
        options.only = self.only;
        options.instancing = self.instancing;
        options.quantize = self.quantize;
        options.compress = self.compress;
        options.z_up = self.out_up == Axis::Z;
        options.unit = self.out_unit;
        options.maps = self.maps;
        options
    }
}

#[derive(Args)]
pub struct Merge {
    /// The version that both came from; an empty file if there is none
    pub base: PathBuf,
    /// Our version, whose ids stay
    pub ours: PathBuf,
    /// Their version
    pub theirs: PathBuf,
    /// The scene file to write, which may be OURS
    #[arg(short, long)]
    pub out: PathBuf,
    /// Let `ours` or `theirs` win every conflict, or those at NODE or NODE.INPUT (repeatable)
    #[arg(long, value_name = "[PLACE=]SIDE", value_parser = preference)]
    pub prefer: Vec<Preference>,
    /// Where the scene belongs, for messages and for a Library that was typed without its ports [default: OURS]
    #[arg(long)]
    pub path: Option<PathBuf>,
}

/// clap makes a line break of `{n}`. It does not see one with a change of style inside, which prints as nothing.
const OUT_HELP: &str = "The file to write; #### becomes the frame, {NAME} a swept value or a cell, and {\x1b[0mn} the number of the variant";

#[derive(Args)]
pub struct Output {
    #[arg(short, long, help = OUT_HELP)]
    pub out: PathBuf,
    /// Write a variant for each value (repeatable): 8..12, 0..1:0.25, or values as for --set with ; between them
    #[arg(long, value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    pub sweep: Vec<Sweep>,
    /// Write a variant for each row of a CSV file, whose columns name parameters or NODE.INPUT
    #[arg(long, value_name = "FILE.csv", conflicts_with = "sweep")]
    pub table: Option<PathBuf>,
    /// Only these variants of the table, counted from 1, as a farm's task would
    #[arg(long, value_name = "A..B", value_parser = frames, requires = "table")]
    pub rows: Option<RangeInclusive<i32>>,
    /// Go on where this command was stopped, and keep the files that it had written
    #[arg(long)]
    pub resume: bool,
}

#[derive(Args, Clone, Default)]
pub struct Overrides {
    /// Set a parameter by its label, or NODE.INPUT, first (repeatable): 2, 1,2,3, #ff8800, a choice, text or JSON
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(Setting, String)>,
    /// The frame to evaluate [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = finite)]
    pub frame: Option<f64>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args, Clone)]
pub struct Model {
    /// The axis that points up in a model
    #[arg(long, value_enum, ignore_case = true, default_value = "y")]
    pub up: Axis,
    /// A model's unit: m, cm, mm, km, in, ft, or a number of metres
    #[arg(long, default_value = "m", value_parser = metres_in)]
    pub unit: f64,
    /// The animation clip that plays, rather than the first
    #[arg(long)]
    pub clip: Option<String>,
    /// USD: a variant to take, as SET=NAME, or as /path/of/prim{SET=NAME} for one prim
    #[arg(long = "variant", value_name = "SET=NAME")]
    pub variants: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Axis {
    Y,
    Z,
}

#[derive(Clone)]
pub struct Port {
    pub node: String,
    pub name: String,
}

fn port(text: &str) -> Result<Port, &'static str> {
    let text = text.trim();
    let before_field = text
        .rsplit_once("].")
        .filter(|(list, field)| list.contains('.') && !field.contains('.'))
        .map_or(text, |(list, _)| list);
    let dot = before_field.rfind('.').ok_or("expected NODE.PORT")?;
    Ok(Port { node: text[..dot].into(), name: text[dot + 1..].into() })
}

/// The label of a parameter of the scene, or an input as `NODE.INPUT`.
#[derive(Clone)]
pub struct Setting {
    pub name: String,
    /// If the name can be read as one.
    pub port: Option<Port>,
}

pub fn assignment(text: &str) -> Result<(Setting, String), &'static str> {
    // An id may have an equals sign.
    let after_port = text.match_indices('=').map(|(at, _)| at).find(|&at| port(&text[..at]).is_ok());
    let at = after_port.or(text.find('=')).ok_or("expected LABEL=VALUE or NODE.INPUT=VALUE")?;
    Ok((Setting { name: text[..at].into(), port: port(&text[..at]).ok() }, text[at + 1..].into()))
}

fn preference(text: &str) -> Result<Preference, &'static str> {
    let side = |word: &str| match word.trim() {
        "ours" => Ok(Side::Ours),
        "theirs" => Ok(Side::Theirs),
        _ => Err("expected ours or theirs, alone or as in NODE.INPUT=theirs"),
    };
    match text.rsplit_once('=') {
        Some((place, word)) => Ok(Preference::at(place, side(word)?)),
        None => side(text).map(Preference::everywhere),
    }
}

fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, most) = text.split_once('=').ok_or("expected NAME=N")?;
    let most = finite(most.trim()).ok().filter(|most| *most >= 0.0).ok_or("expected a number, such as 2e9")?;
    Ok((Limit::named(name.trim()).map_err(|error| error.to_string())?, most as u64))
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

fn frames(text: &str) -> Result<RangeInclusive<i32>, &'static str> {
    let range = text.split_once("..").and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("expected two whole numbers in order, as in 0..47")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    size.filter(|size| !size.contains(&0)).ok_or("expected pixels, as in 1280x720")
}
