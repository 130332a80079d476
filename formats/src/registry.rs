//! The formats of models. The command line, the editor, the File node and the bindings know them from here alone.

use crate::export::{self, Job};
use crate::model::Model;
use crate::side_file::SourceFile;
use crate::{ImportOptions, extension, gltf, obj, ply, stl};
use nestwire_graph::{Result, Staged};
use std::path::Path;

pub(crate) type Read = fn(&[u8], SourceFile, ImportOptions) -> Result<Model>;

/// How a format is written.
#[derive(Clone, Copy)]
pub(crate) enum Write {
    Never,
    Model(fn(&mut Job) -> Result<Vec<Staged>>),
    /// By the 2D painter, which this crate does not know.
    Picture,
}

#[derive(Clone, Copy)]
pub(crate) struct Space {
    /// In metres.
    pub unit: f64,
    pub z_up: bool,
    pub in_words: &'static str,
}

const AS_IN_A_SCENE: Space = Space { unit: 1.0, z_up: false, in_words: "in metres, with Y up" };

/// One format of model files, as far as this build has it.
#[non_exhaustive]
pub struct Format {
    /// As its makers spell it.
    pub name: &'static str,
    /// In lower case, the usual one first.
    pub extensions: &'static [&'static str],
    /// Whether an export has the motion over a range of frames.
    pub holds_motion: bool,
    /// Whether an export can be instanced, quantised and compressed.
    pub can_be_packed: bool,
    /// Those of its extensions whose exports may have textures or materials in files beside them.
    pub with_side_files: &'static [&'static str],
    /// The unit and the up axis of every export, unless the user chooses those.
    pub(crate) fixed_space: Option<Space>,
    pub(crate) read: Option<Read>,
    pub(crate) write: Write,
}

const PLAIN: Format = Format {
    name: "",
    extensions: &[],
    holds_motion: false,
    can_be_packed: false,
    with_side_files: &[],
    fixed_space: None,
    read: None,
    write: Write::Never,
};

/// Every format that this build reads or writes.
pub static FORMATS: &[Format] = &[
    Format {
        name: "glTF",
        extensions: &["glb", "gltf"],
        holds_motion: true,
        can_be_packed: true,
        fixed_space: Some(AS_IN_A_SCENE),
        read: Some(|bytes, file, _| gltf::read(bytes, file)),
        write: Write::Model(export::stage_gltf),
        ..PLAIN
    },
    #[cfg(feature = "usd")]
    Format {
        name: "USD",
        extensions: &["usd", "usda", "usdc", "usdz"],
        holds_motion: true,
        fixed_space: Some(AS_IN_A_SCENE),
        with_side_files: &["usd", "usda", "usdc"],
        read: Some(crate::usd::read),
        write: Write::Model(crate::usd::stage),
        ..PLAIN
    },
    #[cfg(feature = "fbx")]
    Format { name: "FBX", extensions: &["fbx"], read: Some(|bytes, file, _| crate::fbx::read(bytes, file)), ..PLAIN },
    Format {
        name: "OBJ",
        extensions: &["obj"],
        with_side_files: &["obj"],
        read: Some(|bytes, file, _| obj::read(bytes, file)),
        write: Write::Model(export::stage_obj),
        ..PLAIN
    },
    Format {
        name: "STL",
        extensions: &["stl"],
        read: Some(|bytes, file, _| stl::read(bytes, file)),
        write: Write::Model(export::stage_stl),
        ..PLAIN
    },
    Format {
        name: "PLY",
        extensions: &["ply"],
        read: Some(|bytes, file, _| ply::read(bytes, file)),
        write: Write::Model(export::stage_ply),
        ..PLAIN
    },
    #[cfg(feature = "3mf")]
    Format {
        name: "3MF",
        extensions: &["3mf"],
        fixed_space: Some(Space { unit: 0.001, z_up: true, in_words: "in millimetres, with Z up" }),
        read: Some(|bytes, file, _| crate::threemf::read(bytes, file)),
        write: Write::Model(crate::threemf::stage),
        ..PLAIN
    },
    Format {
        name: "SVG",
        extensions: &["svg"],
        #[cfg(feature = "svg")]
        read: Some(|bytes, file, _| crate::svg::read(bytes, file)),
        write: Write::Picture,
        ..PLAIN
    },
];

impl Format {
    /// The one that a file's name ends in.
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = extension(path);
        FORMATS.iter().find(|format| format.extensions.contains(&&*extension))
    }

    /// Whether its files can be opened and imported.
    pub fn is_read(&self) -> bool {
        self.read.is_some()
    }

    /// Whether it can be exported.
    pub fn is_written(&self) -> bool {
        !matches!(self.write, Write::Never)
    }

    /// Whether the user chooses the unit and the up axis of an export.
    pub fn takes_a_space(&self) -> bool {
        self.fixed_space.is_none() && !self.is_painted()
    }

    /// Whether an export is a drawing of the scene, which takes no options.
    pub fn is_painted(&self) -> bool {
        matches!(self.write, Write::Picture)
    }
}

/// The extensions of the formats that pass a test, such as [`Format::is_read`].
pub fn extensions(test: fn(&Format) -> bool) -> Vec<&'static str> {
    FORMATS.iter().filter(|format| test(format)).flat_map(|format| format.extensions).copied().collect()
}

/// The same for a message: ".glb, .gltf or .obj".
pub fn listed_extensions(test: fn(&Format) -> bool) -> String {
    let mut extensions = extensions(test);
    let last = extensions.pop().unwrap_or_default();
    format!(".{} or .{last}", extensions.join(", ."))
}
