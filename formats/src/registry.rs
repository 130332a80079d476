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
    /// The unit and the up axis of every export, unless the user chooses those.
    pub fixed_space: Option<&'static str>,
    pub(crate) read: Option<Read>,
    pub(crate) write: Write,
}

const PLAIN: Format = Format {
    name: "",
    extensions: &[],
    holds_motion: false,
    can_be_packed: false,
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
        fixed_space: Some("in metres, with Y up"),
        read: Some(|bytes, file, _| gltf::read(bytes, file)),
        write: Write::Model(export::stage_gltf),
    },
    #[cfg(feature = "usd")]
    Format {
        name: "USD",
        extensions: &["usd", "usda", "usdc", "usdz"],
        holds_motion: true,
        fixed_space: Some("in metres, with Y up"),
        read: Some(crate::usd::read),
        write: Write::Model(crate::usd::stage),
        ..PLAIN
    },
    #[cfg(feature = "fbx")]
    Format { name: "FBX", extensions: &["fbx"], read: Some(|bytes, file, _| crate::fbx::read(bytes, file)), ..PLAIN },
    Format {
        name: "OBJ",
        extensions: &["obj"],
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
        fixed_space: Some("in millimetres, with Z up"),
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
