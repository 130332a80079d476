//! Arrays of positions. Clearing a large one takes about as long as filling it, so one is kept for the next use.

use crate::Limit;
use glam::Vec3;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

const LARGE: usize = 1 << 16;

fn spare() -> MutexGuard<'static, Vec<Vec3>> {
    static SPARE: Mutex<Vec<Vec3>> = Mutex::new(Vec::new());
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An array of that length with any contents, for a caller that overwrites them all.
pub fn positions_to_fill(count: usize) -> Vec<Vec3> {
    if count < LARGE {
        return bytemuck::zeroed_vec(count);
    }
    let mut kept = std::mem::take(&mut *spare());
    if !(count..count + count / 4).contains(&kept.capacity()) {
        return bytemuck::zeroed_vec(count);
    }
    kept.resize(count, Vec3::ZERO);
    kept
}

/// Once dropped, a large one becomes the next [`positions_to_fill`].
#[derive(Debug, Default, PartialEq)]
pub struct Positions(pub(crate) Vec<Vec3>);

impl Deref for Positions {
    type Target = [Vec3];

    #[inline]
    fn deref(&self) -> &[Vec3] {
        &self.0
    }
}

impl Drop for Positions {
    fn drop(&mut self) {
        if self.len() >= LARGE && size_of_val(&**self) as u64 <= Limit::CacheBytes.get() {
            std::mem::swap(&mut *spare(), &mut self.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_array_is_used_once_more_if_it_fits() {
        drop(Positions(vec![Vec3::ONE; LARGE + 1]));
        assert_eq!(positions_to_fill(2), [Vec3::ZERO; 2]);
        assert!(positions_to_fill(LARGE) == vec![Vec3::ONE; LARGE]);
        assert_eq!(positions_to_fill(LARGE)[0], Vec3::ZERO);
        drop(Positions(vec![Vec3::ONE; 2 * LARGE]));
        assert_eq!(positions_to_fill(LARGE)[0], Vec3::ZERO);
    }
}
