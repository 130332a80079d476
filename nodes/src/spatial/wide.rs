//! Four vectors at once, one in each lane.

use glam::{BVec4A, Vec3, Vec4};
use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 4;

/// X, Y and Z.
#[derive(Clone, Copy, Default)]
pub struct Wide(pub [Vec4; 3]);

impl Wide {
    #[inline(always)]
    pub fn of([a, b, c, d]: [Vec3; LANES]) -> Self {
        Self([Vec4::new(a.x, b.x, c.x, d.x), Vec4::new(a.y, b.y, c.y, d.y), Vec4::new(a.z, b.z, c.z, d.z)])
    }

    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self([Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    fn each(self, other: Self, of: impl Fn(Vec4, Vec4) -> Vec4) -> Self {
        Self([of(self.0[0], other.0[0]), of(self.0[1], other.0[1]), of(self.0[2], other.0[2])])
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.each(other, Vec4::min)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.each(other, Vec4::max)
    }

    /// Zero in the lanes that are off.
    #[inline(always)]
    pub fn only(self, lanes: BVec4A) -> Self {
        self.each(Self::default(), |own, zero| Vec4::select(lanes, own, zero))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Vec4 {
        let [x, y, z] = self.each(other, Vec4::mul).0;
        x + y + z
    }

    #[inline(always)]
    pub fn length_squared(self) -> Vec4 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [own_x, own_y, own_z] = self.0;
        Self([own_y * z - own_z * y, own_z * x - own_x * z, own_x * y - own_y * x])
    }

    /// What is left of each without its part along a unit direction. Along zero, that is all of it.
    #[inline(always)]
    pub fn beside(self, direction: Self) -> Self {
        self - direction * self.dot(direction)
    }

    /// One vector, from what `of` makes of the lanes of each axis.
    #[inline(always)]
    pub fn reduce(self, of: impl Fn(Vec4) -> f32) -> Vec3 {
        Vec3::new(of(self.0[0]), of(self.0[1]), of(self.0[2]))
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.each(other, Vec4::add)
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.each(other, Vec4::sub)
    }
}

impl Mul<Vec4> for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factors: Vec4) -> Self {
        self.each(Self([factors; 3]), Vec4::mul)
    }
}
