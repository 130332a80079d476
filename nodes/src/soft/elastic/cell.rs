//! One box of a solid's lattice: corotated elasticity with a true change of volume, measured at its centre.
//!
//! One point of quadrature keeps a nearly incompressible solid from locking. The hourglass modes that it misses get the
//! stiffness of a bent beam (Flanagan and Belytschko, 1981), so that a limb one cell thick still bends as it should.
//! Guarantee: the rotation is followed from step to step, so a cell that is turned inside out comes back.

use super::{Bound, Term, damping_ratio};
use crate::soft::integrate::{Equations, outer};
use crate::soft::model::{Model, Motion};
use glam::{DMat3, DQuat, DVec3};

/// Of the eight modes of a box, those that are linear along each axis, and those that are not.
const AXES: [usize; 3] = [1, 2, 4];
const HOURGLASSES: [usize; 4] = [3, 5, 6, 7];
/// Its edges along x, along y and along z.
const BUTTERFLIES: [[usize; 2]; 12] =
    [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];
/// In radians. Each turn squares the error, so after one this small the rotation is found.
const LAST_TURN: f64 = 1e-3;
const MOST_TURNS: usize = 8;
/// Once it has lost this share of its volume, a cell resists with so many shear moduli more, or it would collapse.
const CRUSHED: f64 = 0.2;
const HARDENING: f64 = 4.0;
/// The gradient of its swelling can be longer than at rest, by up to the root of this.
const STEEPEST: f64 = 1.5;

/// What a material asks of a cell.
pub struct Solid {
    pub youngs_modulus: f64,
    pub poisson_ratio: f64,
    /// The share of critical damping that the whole solid has, and the rate in rad/s at which it wobbles.
    pub damp: f64,
    pub wobble: f64,
    /// Of the material in it, which may fill only a part of it.
    pub volume: f64,
    /// At rest, and how its axes stand then.
    pub size: DVec3,
    pub rotation: DQuat,
}

pub struct Cell {
    /// The bits of a corner's number say whether it is high along x, y and z.
    nodes: [u32; 8],
    /// From the sum over a mode to a column of the deformation gradient.
    scales: DVec3,
    /// Lamé's μ and λ, times the volume.
    shear: f64,
    bulk: f64,
    hourglasses: [f64; 4],
    /// In seconds: damping is these times the stiffness. A change of volume is too quick to be seen, and needs little.
    lag: f64,
    bulk_lag: f64,
    strictness: f64,
    memory: Memory,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Memory {
    rotation: DQuat,
    /// The size of the stress that Newton's method last foresaw.
    stress: f64,
}

/// The Walsh-Hadamard transform, from corners to modes or back. Its sign for one axis is 1 at the low corner.
#[inline(always)]
fn transform(mut values: [DVec3; 8]) -> [DVec3; 8] {
    for &[low, high] in &BUTTERFLIES {
        [values[low], values[high]] = [values[low] + values[high], values[low] - values[high]];
    }
    values
}

fn sign(mode: usize, corner: usize) -> f64 {
    if (mode & corner).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn trace(matrix: &DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// Twice the turn that is left in a deformation gradient.
fn twist(local: &DMat3) -> DVec3 {
    DVec3::new(local.y_axis.z - local.z_axis.y, local.z_axis.x - local.x_axis.z, local.x_axis.y - local.y_axis.x)
}

/// The change of volume, over a measure of the faces' area so that it is no stiffer in a flattened cell.
struct Swelling {
    value: f64,
    gradient: DMat3,
}

impl Swelling {
    #[inline(always)]
    fn of(&DMat3 { x_axis: a, y_axis: b, z_axis: c }: &DMat3) -> Self {
        let [on_a, on_b, on_c] = [b.cross(c), c.cross(a), a.cross(b)];
        let areas = 1.0 + on_a.length_squared() + on_b.length_squared() + on_c.length_squared();
        let scale = 2.0 / areas.sqrt();
        let gained = a.dot(on_a) - 1.0;
        let of_areas = DMat3::from_cols(
            b.cross(on_c) - c.cross(on_b),
            c.cross(on_a) - a.cross(on_c),
            a.cross(on_b) - b.cross(on_a),
        );
        let gradient = (DMat3::from_cols(on_a, on_b, on_c) - of_areas * (gained / areas)) * scale;
        Self { value: gained * scale, gradient }
    }
}

/// The sum of the products of their entries.
fn contract(a: &DMat3, b: &DMat3) -> f64 {
    a.x_axis.dot(b.x_axis) + a.y_axis.dot(b.y_axis) + a.z_axis.dot(b.z_axis)
}

impl Cell {
    pub fn new(nodes: [u32; 8], solid: &Solid, model: &Model) -> Self {
        let Solid { youngs_modulus, poisson_ratio, size, rotation, .. } = *solid;
        let modulus = youngs_modulus * solid.volume;
        let bent = |along: f64| modulus / (48.0 * along * along);
        let mut cell = Self {
            nodes,
            scales: -0.25 / size,
            shear: modulus / (2.0 + 2.0 * poisson_ratio),
            bulk: modulus * poisson_ratio / ((1.0 + poisson_ratio) * (1.0 - 2.0 * poisson_ratio)),
            hourglasses: [size.x.max(size.y), size.x.max(size.z), size.y.max(size.z), 2.0 * size.max_element()]
                .map(bent),
            lag: 0.0,
            bulk_lag: 0.0,
            strictness: 0.0,
            memory: Memory { rotation, stress: 0.0 },
        };
        let mobility = model.mobility_of(&nodes.map(|node| (node, 1.0)));
        let swing = (cell.bound().stiffness * mobility).sqrt().max(1e-9);
        cell.bulk_lag = 2.0 * damping_ratio(solid.damp.min(1.0), swing) / swing;
        cell.lag = cell.bulk_lag.max(2.0 * damping_ratio(solid.damp, solid.wobble) / solid.wobble);
        cell.strictness = Model::firmness(swing);
        cell
    }

    /// The largest eigenvalues of its Hessian and of its damping, or a little more.
    fn bound(&self) -> Bound {
        let squares = 8.0 * self.scales * self.scales;
        let of_shape = 2.0 * self.shear * squares.max_element();
        let of_volume = STEEPEST * squares.element_sum();
        Bound {
            stiffness: of_shape + of_volume * (self.bulk + HARDENING * self.shear),
            damping: of_shape * self.lag + of_volume * self.bulk * self.bulk_lag,
        }
    }

    #[inline(always)]
    fn modes(&self, of: impl Fn(usize) -> DVec3) -> [DVec3; 8] {
        let mut values = [DVec3::ZERO; 8];
        for (value, &node) in values.iter_mut().zip(&self.nodes) {
            *value = of(node as usize);
        }
        transform(values)
    }

    #[inline(always)]
    fn gradient(&self, modes: &[DVec3; 8]) -> DMat3 {
        DMat3::from_cols(modes[1] * self.scales.x, modes[2] * self.scales.y, modes[4] * self.scales.z)
    }

    /// The rotation of the polar decomposition, by Newton's method from the last one.
    #[inline(always)]
    fn turn_to(&mut self, gradient: &DMat3) -> DMat3 {
        let mut rotation = self.memory.rotation;
        for _ in 0..MOST_TURNS {
            let local = DMat3::from_quat(rotation).transpose() * *gradient;
            let curvature = DMat3::IDENTITY * trace(&local) - (local + local.transpose()) * 0.5;
            let is_near = trace(&local) > 0.5 && curvature.determinant() > 0.1;
            let turn = if is_near { curvature.inverse() * twist(&local) } else { twist(&local) / 2.0 };
            let half = turn.clamp_length_max(1.0) / 2.0;
            rotation = (rotation * DQuat::from_xyzw(half.x, half.y, half.z, 1.0)).normalize();
            if turn.length_squared() < LAST_TURN * LAST_TURN {
                break;
            }
        }
        self.memory.rotation = rotation;
        DMat3::from_quat(rotation)
    }

    #[inline(always)]
    fn pressure(&self, swelling: f64) -> f64 {
        self.bulk * swelling + HARDENING * self.shear * (swelling + CRUSHED).min(0.0)
    }

    /// On each corner, with the rotation and the swelling.
    #[inline(always)]
    fn forces(&mut self, motions: &[Motion]) -> ([DVec3; 8], DMat3, Swelling) {
        let modes = self.modes(|node| motions[node].position);
        let rates = self.modes(|node| motions[node].velocity);
        let gradient = self.gradient(&modes);
        let rate = self.gradient(&rates);
        let rotation = self.turn_to(&gradient);
        let swelling = Swelling::of(&gradient);
        // The rate of Green's strain is blind to any turning, however stretched the cell is.
        let straining = gradient.transpose() * rate;
        let lag = self.lag / (contract(&gradient, &gradient) - 2.0).max(1.0).powi(2);
        let viscous = gradient * (straining + straining.transpose()) * (self.shear * lag);
        let pressure = self.pressure(swelling.value) + self.bulk * self.bulk_lag * contract(&swelling.gradient, &rate);
        let stress = (gradient - rotation) * (2.0 * self.shear) + swelling.gradient * pressure + viscous;

        let mut on_modes = [DVec3::ZERO; 8];
        for (axis, mode) in AXES.into_iter().enumerate() {
            on_modes[mode] = stress.col(axis) * -self.scales[axis];
        }
        for (mode, stiffness) in HOURGLASSES.into_iter().zip(self.hourglasses) {
            let along = modes[mode] * (modes[mode].dot(rates[mode]) / (modes[mode].length_squared() + 1e-200));
            on_modes[mode] = (modes[mode] + along * self.lag) * -stiffness;
        }
        (transform(on_modes), rotation, swelling)
    }
}

impl Term for Cell {
    const COST: f64 = 160.0;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn memory(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.memory))
    }

    #[inline(always)]
    fn add_forces(cells: &mut [Self], motions: &[Motion], forces: &mut [DVec3]) {
        for cell in cells {
            let (own, ..) = cell.forces(motions);
            for corner in 0..8 {
                forces[cell.nodes[corner] as usize] += own[corner];
            }
        }
    }

    fn add_bounds(&self, _: &Model, bounds: &mut [Bound]) {
        for node in self.nodes {
            bounds[node as usize].add(self.bound(), 1.0);
        }
    }

    fn linearise(&mut self, motions: &[Motion], equations: &mut Equations) {
        let (forces, rotation, swelling) = self.forces(motions);
        let damped = 1.0 + self.lag / equations.step;
        let across = self.memory.stress + self.shear * damped * equations.caution;
        let hardening = if swelling.value < -CRUSHED { HARDENING * self.shear } else { 0.0 };
        let bulk = self.bulk * (1.0 + self.bulk_lag / equations.step) + hardening;
        let at_rest: [_; 8] =
            std::array::from_fn(|corner| DVec3::from(AXES.map(|mode| sign(mode, corner))) * self.scales);
        let shapes = at_rest.map(|shape| rotation * shape);
        let swellings = at_rest.map(|shape| swelling.gradient * shape);
        for row in 0..8 {
            equations.add_force(self.nodes[row], forces[row]);
            for column in 0..=row {
                let of_modes = HOURGLASSES.into_iter().zip(self.hourglasses);
                let hourglass: f64 = of_modes.map(|(mode, own)| own * sign(mode, row ^ column)).sum();
                let all_ways = (self.shear * damped + across) * shapes[row].dot(shapes[column]) + hourglass * damped;
                let block = outer(shapes[column], shapes[row]) * (self.shear * damped)
                    + outer(swellings[row], swellings[column]) * bulk;
                let nodes = [self.nodes[row], self.nodes[column]];
                equations.add_block(nodes, block + DMat3::IDENTITY * all_ways, row == column);
            }
        }
    }

    fn follow(&mut self, motions: &[Motion], corrections: &[DVec3]) -> f64 {
        let to_own = DMat3::from_quat(self.memory.rotation).transpose();
        let before = self.gradient(&self.modes(|node| motions[node].position));
        let change = self.gradient(&self.modes(|node| corrections[node]));
        let local = to_own * (before + change);
        let swelling = Swelling::of(&before);
        let foreseen = swelling.value + contract(&swelling.gradient, &change);
        let strain = (local + local.transpose()) * 0.5 - DMat3::IDENTITY;
        self.memory.stress = 2.0 * self.shear * contract(&strain, &strain).sqrt() + self.pressure(foreseen).abs();
        let of_volume = (Swelling::of(&local).value - foreseen).abs();
        (twist(&local).length_squared() / 8.0).max(of_volume) * self.strictness
    }
}
