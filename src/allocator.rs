//! The command's allocator. An edit frees and takes the same large arrays again. The system's allocator maps those
//! afresh each time, which takes longer than most nodes do; mimalloc keeps them for a moment.

use mimalloc::{MiMalloc, sys};
use nestwire_graph::memory;

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// The largest array that is kept. The default would leave out those of a million faces.
const LARGEST_KEPT: u64 = 1 << 30;
/// Under a cap, the share of it that may be kept is one in this many.
const KEPT_UNDER_A_CAP: u64 = 8;

/// This comes before the first allocation, which reserves a gigabyte of addresses.
pub fn set_up() {
    set_size(sys::mi_option_arena_purge_immediate_size, LARGEST_KEPT);
    // An arena's addresses are never handed back, so there is only one. What does not fit there is mapped by itself.
    if let Some(cap) = memory::cap_on_mapping() {
        set_size(sys::mi_option_arena_reserve, cap / KEPT_UNDER_A_CAP);
        drop(std::hint::black_box(Box::new(0)));
        set_size(sys::mi_option_arena_reserve, 0);
    }
    memory::release_by(|| mimalloc::collect(true));
}

fn set_size(option: sys::mi_option_t, bytes: u64) {
    let kibibytes = i32::try_from(bytes >> 10).unwrap_or(i32::MAX);
    mimalloc::option_set(option, kibibytes.into());
}
