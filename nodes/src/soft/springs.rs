//! What holds a body together, as constraints of XPBD. Stiffness and damping are kept times the step, squared or once.

use super::body::Body;
use glam::DVec3;

/// The part of a particle that constraints touch.
#[derive(Clone, Copy, Default)]
pub struct Particle {
    pub position: DVec3,
    /// Its inverse mass, times the square of its speed. It is zero if it follows the input.
    pub mobility: f64,
    /// What its springs will move it by in the next step, as far as this one tells, over its mobility.
    pub carried: DVec3,
}

/// From 0 for slack toward 1 for rigid, in N/m.
pub fn stiffness(share: f64) -> f64 {
    100.0 * share / (1.0 - share).max(1e-9)
}

pub struct Spring {
    ends: [u32; 2],
    /// While stretched, and while compressed.
    stiffness: [f64; 2],
    damping: f64,
    /// The share of its force that the next step starts with.
    warmth: f64,
}

/// Its length at rest, its length after the last step, and the impulse that it has carried over from that.
pub type SpringState = [f64; 3];

struct Row {
    particles: [u32; 3],
    gradient: [f64; 3],
    offset: f64,
    stiffness: f64,
}

struct Hull {
    triangles: Vec<[u32; 3]>,
    particles: Vec<u32>,
    volume: f64,
}

pub struct Springs {
    springs: Vec<Spring>,
    pub at_rest: Vec<SpringState>,
    /// The springs that creep, each with its rate.
    plastic: Vec<(usize, f64)>,
    rows: Vec<Row>,
    hulls: Vec<Hull>,
    gradients: Vec<DVec3>,
}

/// In colours, within which none share a particle. In the order of their indices, light and stiff cloth blows up.
fn in_colours<T, const N: usize>(items: impl Iterator<Item = ([u32; N], T)>, particles: usize) -> Vec<T> {
    let mut taken = vec![0u64; particles];
    let mut coloured = Vec::from_iter(items.map(|(ends, item)| {
        let colour = ends.iter().fold(0, |all, &end| all | taken[end as usize]).trailing_ones().min(63);
        ends.iter().for_each(|&end| taken[end as usize] |= 1 << colour);
        (colour, item)
    }));
    coloured.sort_by_key(|(colour, _)| *colour);
    coloured.into_iter().map(|(_, item)| item).collect()
}

fn volume_of(triangles: &[[u32; 3]], at: impl Fn(u32) -> DVec3) -> f64 {
    let origin = at(triangles[0][0]);
    triangles.iter().map(|&[a, b, c]| (at(a) - origin).dot((at(b) - origin).cross(at(c) - origin))).sum::<f64>() / 6.0
}

impl Springs {
    pub fn new(body: &Body, mobility: &[f64], step: f64) -> Self {
        let (rest, count) = (|particle: u32| body.rest[particle as usize], body.rest.len());
        let pairs = body.edges.iter().map(|ends| (ends, false)).chain(body.diagonals.iter().map(|ends| (ends, true)));
        let springs = pairs.filter_map(|(&ends, is_diagonal)| {
            let [a, b] = ends;
            let (blend, mobility, length) =
                (body.mean(&ends)?, mobility[a as usize] + mobility[b as usize], rest(a).distance(rest(b)));
            let stiffness = if is_diagonal {
                [blend.stiff_quads * stiffness(blend.shear); 2]
            } else {
                [blend.pull, blend.push].map(stiffness)
            }
            .map(|own| own * step * step);
            let stiffest = stiffness[0].max(stiffness[1]);
            let damping = 2.0 * blend.damp.min(1e6) * (stiffest / mobility).sqrt();
            // One pass leaves a loaded chain too long. Starting warm mends that, but is stable only for soft springs.
            let spring =
                Spring { ends, stiffness, damping, warmth: 1.0 / (1.0 + 2.0 * (stiffest + damping) * mobility) };
            (stiffest > 0.0 && mobility > 0.0)
                .then_some((ends, (spring, [length * blend.length, length, 0.0], blend.plastic * blend.speed)))
        });
        let (springs, at_rest, rates): (_, _, Vec<f64>) = in_colours(springs, count).into_iter().collect();
        let bends = body.blends.iter().flatten().any(|blend| blend.bending > 0.0);
        let rows = bends.then(|| body.rows()).into_iter().flatten().filter_map(|particles @ [a, middle, b]| {
            let (before, after) = (rest(a).distance(rest(middle)), rest(b).distance(rest(middle)));
            let gradient = [-after / (before + after), 1.0, -before / (before + after)];
            let offset = ((rest(a) - rest(middle)) * gradient[0] + (rest(b) - rest(middle)) * gradient[2]).length();
            let stiffness = stiffness(body.mean(&particles)?.bending) * step * step;
            (stiffness > 0.0).then_some((particles, Row { particles, gradient, offset, stiffness }))
        });
        let hull = |triangles: Vec<[u32; 3]>| {
            let particles = Vec::from_iter(std::collections::BTreeSet::from_iter(triangles.iter().flatten().copied()));
            Hull { volume: volume_of(&triangles, rest), triangles, particles }
        };
        let plastic = rates.into_iter().enumerate().filter(|(_, rate)| *rate > 0.0).collect();
        let hulls = body.closed_parts().into_iter().map(hull).filter(|hull| hull.volume != 0.0).collect();
        Self { springs, at_rest, plastic, rows: in_colours(rows, count), hulls, gradients: vec![DVec3::ZERO; count] }
    }

    pub fn solve(&self, particles: &mut [Particle], states: &mut [SpringState]) {
        for (spring, [rest, last_length, carried]) in self.springs.iter().zip(states) {
            let Ok([a, b]) = particles.get_disjoint_mut(spring.ends.map(|end| end as usize)) else { continue };
            let (along, mobility) = (a.position - b.position, a.mobility + b.mobility);
            let length = along.length().max(1e-100);
            let stiffness = spring.stiffness[usize::from(length < *rest)];
            let wanted = -(stiffness * (length - *rest) + spring.damping * (length - *last_length)) - *carried;
            // One division serves the impulse and the direction.
            let resistance = (stiffness + spring.damping) * mobility + 1.0;
            let both = 1.0 / (resistance * length);
            let (impulse, direction) = (wanted * length * both, along * (resistance * both));
            (*last_length, *carried) = (length + impulse * mobility, (*carried + impulse) * spring.warmth);
            a.position += direction * (impulse * a.mobility);
            b.position -= direction * (impulse * b.mobility);
            a.carried += direction * *carried;
            b.carried -= direction * *carried;
        }
        for Row { particles: own, gradient, offset, stiffness } in &self.rows {
            let terms = || own.iter().map(|&particle| particle as usize).zip(*gradient);
            let away: DVec3 =
                terms().map(|(at, share)| (particles[at].position - particles[own[1] as usize].position) * share).sum();
            let mobility: f64 = terms().map(|(at, share)| particles[at].mobility * share * share).sum();
            let impulse = (away.normalize_or_zero() * *offset - away) * (stiffness / (stiffness * mobility + 1.0));
            terms().for_each(|(at, share)| particles[at].position += impulse * (share * particles[at].mobility));
        }
    }

    /// `swell` is the share of their volume at rest that closed parts are to have.
    pub fn keep_volumes(&mut self, particles: &mut [Particle], swell: f64) {
        for Hull { triangles, particles: own, volume } in &self.hulls {
            own.iter().for_each(|&particle| self.gradients[particle as usize] = DVec3::ZERO);
            let at = |particle: u32| particles[particle as usize].position;
            for corners @ &[a, b, c] in triangles {
                let area = (at(b) - at(a)).cross(at(c) - at(a)) / 6.0;
                corners.iter().for_each(|&corner| self.gradients[corner as usize] += area);
            }
            let own = own.iter().map(|&particle| particle as usize);
            let mobility: f64 =
                own.clone().map(|at| particles[at].mobility * self.gradients[at].length_squared()).sum();
            // The gradient holds only nearby, so a body that is crushed comes back over several steps.
            let most = 0.02 * volume.abs();
            let impulse = (volume * swell - volume_of(triangles, at)).clamp(-most, most) / mobility;
            let area: f64 =
                own.clone().filter(|&at| particles[at].mobility > 0.0).map(|at| self.gradients[at].length()).sum();
            if impulse.is_finite() && area > 0.05 * volume.abs().powf(2.0 / 3.0) {
                own.for_each(|at| particles[at].position += self.gradients[at] * (impulse * particles[at].mobility));
            }
        }
    }

    pub fn creep(&self, states: &mut [SpringState], seconds: f64) {
        for &(spring, rate) in &self.plastic {
            let [rest, length, _] = &mut states[spring];
            *rest += (*length - *rest) * -(-rate * seconds).exp_m1();
        }
    }
}
