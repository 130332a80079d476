//! Buffer views that meshopt has compressed.

use super::schema::Meshopt;
use meshoptimizer_rs::codec;
use nestwire_graph::{Error, Result};

/// The bytes of such a view. The caller has checked how many it claims.
pub fn unpack_view(bytes: &[u8], packed: &Meshopt) -> Result<Vec<u8>> {
    let &Meshopt { byte_stride: stride, count, ref mode, ref filter, .. } = packed;
    let unfit =
        |what: &str| Error::format(format_args!("meshopt has no {what:.40} for {count} elements of {stride} bytes"));
    let damaged = |_| Error::format("its meshopt data is damaged");
    let decode = match (&**mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => codec::decode_vertex_buffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => codec::decode_index_buffer,
        ("INDICES", 2 | 4) => codec::decode_index_sequence,
        _ => return Err(unfit(mode)),
    };
    let mut workspace = nestwire_nodes::assets::workspace();
    let mut decoded = decode(count, stride, bytes, &mut workspace).map_err(damaged)?;
    let unfilter = match (&**filter, stride) {
        ("" | "NONE", _) => return Ok(decoded),
        ("OCTAHEDRAL", 4 | 8) => codec::decode_filter_oct,
        ("QUATERNION", 8) => codec::decode_filter_quat,
        ("EXPONENTIAL", 4..) => codec::decode_filter_exp,
        ("COLOR", 4 | 8) => codec::decode_filter_color,
        _ => return Err(unfit(filter)),
    };
    unfilter(&mut decoded, count, stride, &mut workspace).map_err(damaged)?;
    Ok(decoded)
}
