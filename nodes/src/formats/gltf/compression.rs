//! Draco and meshopt, each by its crate.

use super::WIDTHS;
use super::document::{Document, item};
use super::schema::{Meshopt, Primitive};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshopt::encoding;
use nestwire_graph::{Error, Result};

impl Document<'_> {
    /// Puts what Draco holds behind the primitive's accessors, and returns the corners of its triangles.
    pub fn unpack_draco(&self, primitive: &Primitive) -> Result<Option<Vec<u32>>> {
        self.decoded.take();
        let Some(packed) = &primitive.extensions.draco else { return Ok(None) };
        let (bytes, mut mesh) = (self.view(packed.buffer_view)?.0, draco_core::Mesh::new());
        let most = self.limit.min(1_000_000 + 1000 * bytes.len() as u64);
        let limits = DecodeLimits::default()
            .with_max_points(most)
            .with_max_faces(most)
            .with_max_decoded_bytes(most.saturating_mul(64));
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        decoded.map_err(|cause| {
            Error::format(cause).at(format_args!("the Draco data in buffer view {}", packed.buffer_view))
        })?;
        self.check_claim(mesh.num_points())?;
        for (semantic, id, &index) in packed
            .attributes
            .iter()
            .filter_map(|(semantic, id)| Some((semantic, id, primitive.attributes.get(semantic)?)))
        {
            let shape = &item(&self.root.accessors, index, "accessor")?.shape;
            let (attribute, width) = (mesh.attribute_by_unique_id(*id), WIDTHS.iter().position(|own| own == shape));
            let (attribute, width) =
                attribute.zip(width).ok_or_else(|| Error::format(format_args!("its Draco data has no {semantic}")))?;
            let numbers = attribute.read_f32s(mesh.num_points(), width + 1);
            self.decoded.borrow_mut().insert(index, numbers.into_iter().map(f64::from).collect());
        }
        Ok(Some(mesh.faces().iter().flatten().map(|point| point.0).collect()))
    }
}

/// The crate wants the size of a vertex as a type.
#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    Ok(encoding::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count)?.into_iter().flat_map(|vertex| vertex.0).collect())
}

type Decoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! decoders {
    ($($words:literal)+) => { [$(vertices::<$words> as Decoder),+] };
}

/// Its sizes are checked here, since the decoder only asserts them.
pub fn unpack_view(
    bytes: &[u8],
    &Meshopt { byte_stride: stride, count, ref mode, ref filter, .. }: &Meshopt,
) -> Result<Vec<u8>> {
    let decoders = decoders!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64);
    let unfit =
        |what: &str| Error::format(format_args!("meshopt has no {what:.40} for {count} elements of {stride} bytes"));
    let decoded = match (&**mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => decoders[stride / 4 - 1](bytes, count),
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => encoding::decode_index_buffer(bytes, count),
        ("INDICES", 2 | 4) => encoding::decode_index_sequence(bytes, count),
        _ => return Err(unfit(mode)),
    };
    let mut words = decoded.map_err(|_| Error::format("its meshopt data is damaged"))?;
    match (&**filter, stride) {
        ("" | "NONE", 2) => return Ok(words.into_iter().flat_map(|index| (index as u16).to_le_bytes()).collect()),
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => encoding::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => encoding::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => encoding::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", 4..) => encoding::decode_filter_exp::<1>(words.as_chunks_mut().0),
        ("COLOR", 4) => encoding::decode_filter_color::<u8>(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 8) => encoding::decode_filter_color::<u16>(bytemuck::cast_slice_mut(&mut words)),
        _ => return Err(unfit(filter)),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}
