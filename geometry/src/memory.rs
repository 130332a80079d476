//! How much memory the process may have, and claims on it that come before the work.
//!
//! A failed allocation aborts the process, and an overdrawn one gets it killed. So large work says what it will take,
//! and is refused unless that fits beside what the process has now and what other threads have claimed.

use crate::{Error, Limit, Result};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Asking the system costs more than small work does, so claims add up to this before it is asked.
const BETWEEN_MEASUREMENTS: u64 = 16 << 20;
/// What nodes leave free, so that a scene which has filled the memory can still be saved.
const HEADROOM: u64 = 64 << 20;
/// What even saving leaves free, for all that makes no claim.
const LAST_HEADROOM: u64 = 8 << 20;

static CLAIMED: AtomicU64 = AtomicU64::new(0);
static UNMEASURED: AtomicU64 = AtomicU64::new(0);
static RELEASE: OnceLock<fn()> = OnceLock::new();

/// Names what makes the allocator hand the memory that it keeps back to the system. It is called before any refusal.
pub fn release_by(release: fn()) {
    RELEASE.get_or_init(|| release);
}

/// The limit of the process that counts memory which is mapped and not yet touched too, if it has one.
pub fn cap_on_mapping() -> Option<u64> {
    caps::on_address_space().into_iter().chain(caps::on_data()).min()
}

/// Whether memory that is never touched can stand in the way of other.
pub(crate) fn are_addresses_scarce() -> bool {
    static ARE_SCARCE: LazyLock<bool> = LazyLock::new(|| usize::BITS == 32 || cap_on_mapping().is_some());
    *ARE_SCARCE
}

/// The machine's memory and swap, or less where a control group or a resource limit says so.
pub(crate) fn allowed() -> u64 {
    static ALLOWED: LazyLock<u64> = LazyLock::new(|| {
        let system = System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
        let of_machine = Some(system.total_memory() + system.total_swap()).filter(|&bytes| bytes > 0);
        let of_group = system.cgroup_limits().map(|group| group.total_memory + group.free_swap);
        // In WebAssembly this is the only bound that is known.
        let addressable = if usize::BITS == 32 { Some(3 << 30) } else { None };
        let bounds = [of_machine, of_group, addressable, caps::on_data(), caps::on_address_space()];
        // Not `flatten`, whose optimised code compares the unset bytes of a `None`, which valgrind reports.
        bounds.map(|bound| bound.unwrap_or(u64::MAX)).into_iter().fold(u64::MAX, u64::min)
    });
    *ALLOWED
}

#[cfg(unix)]
mod caps {
    use rustix::process::{Resource, getrlimit};

    /// That of `ulimit -v`, which counts memory that is mapped and not yet touched too.
    pub fn on_address_space() -> Option<u64> {
        getrlimit(Resource::As).current
    }

    /// That of `ulimit -d`.
    pub fn on_data() -> Option<u64> {
        getrlimit(Resource::Data).current
    }
}

#[cfg(not(unix))]
mod caps {
    pub fn on_address_space() -> Option<u64> {
        None
    }

    pub fn on_data() -> Option<u64> {
        None
    }
}

/// What the process can still take before it has `limit` bytes.
fn room_within(limit: u64) -> u64 {
    let Some(used) = memory_stats::memory_stats() else { return limit };
    let unmapped = caps::on_address_space().map_or(u64::MAX, |cap| cap.saturating_sub(used.virtual_mem as u64));
    limit.saturating_sub(used.physical_mem as u64).min(unmapped)
}

/// Memory that is set aside for work in progress, until this is dropped.
#[derive(Debug, Default)]
pub struct Claim(AtomicU64);

impl Claim {
    /// Sets that many more bytes aside, unless the process would then have more than `limit`.
    pub fn add(&self, bytes: u64, limit: u64) -> Result<()> {
        self.add_leaving(HEADROOM, bytes, limit)
    }

    fn add_leaving(&self, headroom: u64, bytes: u64, limit: u64) -> Result<()> {
        // No machine has more, and sums of such numbers cannot overflow.
        let bytes = bytes.min(1 << 48);
        self.0.fetch_add(bytes, Relaxed);
        let claimed = CLAIMED.fetch_add(bytes, Relaxed) + bytes;
        if UNMEASURED.fetch_add(bytes, Relaxed) + bytes < BETWEEN_MEASUREMENTS {
            return Ok(());
        }
        let mut room = room_within(limit).saturating_sub(headroom);
        if claimed > room
            && let Some(release) = RELEASE.get()
        {
            release();
            room = room_within(limit).saturating_sub(headroom);
        }
        if claimed > room {
            let needed = self.0.fetch_sub(bytes, Relaxed);
            CLAIMED.fetch_sub(bytes, Relaxed);
            let room = room.saturating_sub(claimed.saturating_sub(needed));
            return Err(Error::out_of_memory(format_args!(
                "it needs at least {} MB, and {} MB are left of the limit of {} MB, which is `memory_bytes`",
                needed.div_ceil(1_000_000),
                room / 1_000_000,
                limit / 1_000_000,
            )));
        }
        UNMEASURED.store(0, Relaxed);
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let bytes = *self.0.get_mut();
        if bytes > 0 {
            CLAIMED.fetch_sub(bytes, Relaxed);
        }
    }
}

/// Refuses work that is about to take `bytes_each` for each of `count` things, if the process has no room for that.
pub fn check_room(count: u64, bytes_each: u64) -> Result<()> {
    let bytes = count.saturating_mul(bytes_each);
    // The larger the work, the more its estimate may be off.
    Claim::default().add_leaving(bytes.clamp(LAST_HEADROOM, HEADROOM), bytes, Limit::MemoryBytes.get())
}
