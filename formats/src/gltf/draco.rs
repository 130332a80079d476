//! Primitives that Draco has compressed.

use super::WIDTHS;
use super::document::{Document, ELEMENTS_WITHOUT_DATA, item};
use super::schema::{Draco, Primitive};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use nestwire_graph::{Error, Result};

/// More than Draco gets out of one byte of a real model.
const ELEMENTS_IN_A_BYTE: u64 = 1000;
/// Room for a position, a normal, a tangent, UVs and a colour.
const BYTES_IN_A_POINT: u64 = 64;

impl Document<'_> {
    /// Puts what Draco holds behind the primitive's accessors, and returns the corners of its triangles.
    pub fn unpack_draco(&self, primitive: &Primitive, packed: &Draco) -> Result<Vec<u32>> {
        let mesh = self.decode_draco(packed.buffer_view)?;
        self.check_claim(mesh.num_points())?;
        for (semantic, &id) in &packed.attributes {
            let Some(&accessor) = primitive.attributes.get(semantic) else { continue };
            let element_type = &item(&self.root.accessors, accessor, "accessor")?.element_type;
            let width = WIDTHS.iter().position(|name| name == element_type).map(|index| index + 1);
            let Some((attribute, width)) = mesh.attribute_by_unique_id(id).zip(width) else {
                return Err(Error::format(format_args!("its Draco data has no {semantic}")));
            };
            let numbers = attribute.read_f32s(mesh.num_points(), width);
            self.decoded.borrow_mut().insert(accessor, numbers.into_iter().map(f64::from).collect());
        }
        Ok(mesh.faces().iter().flatten().map(|point| point.0).collect())
    }

    fn decode_draco(&self, view: usize) -> Result<draco_core::Mesh> {
        let bytes = self.view(view)?.0;
        let most = self.limit.min(ELEMENTS_WITHOUT_DATA as u64 + ELEMENTS_IN_A_BYTE * bytes.len() as u64);
        let limits = DecodeLimits::default()
            .with_max_points(most)
            .with_max_faces(most)
            .with_max_decoded_bytes(most.saturating_mul(BYTES_IN_A_POINT));
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|cause| Error::format(cause).at(format_args!("the Draco data in buffer view {view}")))?;
        Ok(mesh)
    }
}
