//! The one buffer of an export, and the views of it, which meshopt may compress.

use super::write::Writer;
use super::{FLOAT, INDEX_DATA, VERTEX_DATA, WIDTHS};
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use nestwire_nodes::assets::workspace;
use serde_json::{Value as Json, json};

pub const MESHOPT: &str = "EXT_meshopt_compression";

/// What the bytes of a view are.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Image,
    /// Elements of that many bytes, for vertices.
    Vertices(usize),
    /// The same where each is padded, so that the view must say how long it is.
    PaddedVertices(usize),
    /// The same for anything else.
    Elements(usize),
    Indices {
        indices: &'a [u32],
        are_triangles: bool,
    },
}

#[derive(Default)]
pub struct Buffer {
    pub bytes: Vec<u8>,
    /// What the compressed views come to, in a second buffer that has no data.
    pub unpacked_length: usize,
}

impl Buffer {
    fn append(&mut self, bytes: &[u8]) -> Json {
        let range = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        range
    }

    fn append_compressed(&mut self, bytes: &[u8], content: Content) -> Option<Json> {
        let workspace = &mut workspace();
        // The extension has the first version of the codec for vertices, and the second of that for indices.
        let (mode, count, packed) = match content {
            Content::Image => return None,
            Content::Vertices(stride) | Content::PaddedVertices(stride) | Content::Elements(stride) => {
                let count = bytes.len() / stride;
                let encoding = VertexEncoding::new(0, 2).ok()?;
                ("ATTRIBUTES", count, codec::encode_vertex_buffer(bytes, count, stride, encoding, workspace))
            }
            Content::Indices { indices, are_triangles: true } => (
                "TRIANGLES",
                indices.len(),
                codec::encode_index_buffer(indices, IndexEncoding::new(1).ok()?, workspace),
            ),
            Content::Indices { indices, .. } => (
                "INDICES",
                indices.len(),
                codec::encode_index_sequence(indices, IndexEncoding::new(1).ok()?, workspace),
            ),
        };
        let mut extension = self.append(&packed.ok()?);
        extension["mode"] = mode.into();
        extension["count"] = count.into();
        extension["byteStride"] = (bytes.len() / count).into();
        let offset = self.unpacked_length;
        self.unpacked_length += bytes.len().next_multiple_of(4);
        Some(
            json!({ "buffer": 1, "byteOffset": offset, "byteLength": bytes.len(), "extensions": { MESHOPT: extension } }),
        )
    }
}

impl Writer<'_> {
    pub fn view(&mut self, bytes: &[u8], content: Content) -> usize {
        let compressed =
            if self.export.options.compress { self.buffer.append_compressed(bytes, content) } else { None };
        if compressed.is_some() {
            self.require(MESHOPT);
        }
        let mut view = compressed.unwrap_or_else(|| self.buffer.append(bytes));
        match content {
            Content::Vertices(_) => view["target"] = VERTEX_DATA.into(),
            Content::PaddedVertices(stride) => {
                view["target"] = VERTEX_DATA.into();
                view["byteStride"] = stride.into();
            }
            Content::Indices { .. } => view["target"] = INDEX_DATA.into(),
            Content::Image | Content::Elements(_) => {}
        }
        self.push("bufferViews", view)
    }

    /// Adds an accessor of floats, and returns its index.
    pub fn floats(&mut self, numbers: &[f32], width: usize, target: Option<u32>, with_bounds: bool) -> usize {
        let stride = width * size_of::<f32>();
        let content = if target.is_some() { Content::Vertices(stride) } else { Content::Elements(stride) };
        let view = self.view(&Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())), content);
        let mut accessor = json!({
            "bufferView": view,
            "componentType": FLOAT,
            "count": numbers.len() / width,
            "type": WIDTHS.get(width - 1).unwrap_or(&"MAT4"),
        });
        if with_bounds {
            let bound = |pick: fn(f32, f32) -> f32| {
                Json::from_iter((0..width).map(|axis| numbers[axis..].iter().step_by(width).copied().reduce(pick)))
            };
            accessor["min"] = bound(f32::min);
            accessor["max"] = bound(f32::max);
        }
        self.push("accessors", accessor)
    }
}
