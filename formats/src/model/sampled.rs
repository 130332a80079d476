//! From a node as it is at several times to the Tracks that take it through those states.

use super::placement::{pose_of, quaternion_of};
use super::{Keys, Model, ModelNode};
use glam::DAffine3;
use nestwire_graph::placement::Pose;
use nestwire_graph::{Color, Value};
use nestwire_nodes::animation::clips::{Channel, Sampling};

impl Model {
    /// Drives each number, vector and colour in which those states of a node differ.
    pub fn add_states(&mut self, node: usize, states: &[(f64, ModelNode)]) {
        let Some((_, first)) = states.first() else { return };
        for (input, value) in &first.inputs {
            let values = || states.iter().filter_map(|(time, state)| Some((*time, state.input(input)?)));
            if values().all(|(_, other)| other == value) {
                continue;
            }
            match value {
                Value::Float(_) => self.add_keys(node, input, Keys::numbers(typed(values()))),
                Value::Vec3(_) => self.add_keys(node, input, Keys::vectors(typed(values()))),
                Value::Color(_) => self.add_colors(node, input, &Vec::from_iter(typed(values()))),
                _ => self.warn_of("the animation of {} was left out", format!("{} {input}", first.name)),
            }
        }
    }

    fn add_colors(&mut self, node: usize, input: &'static str, colors: &[(f64, Color)]) {
        let combined = self.add_beside(node, input, "CombineColor", "color");
        for (index, channel) in ["x", "y", "z", "alpha"].into_iter().enumerate() {
            self.nodes[combined].set(channel, colors[0].1.0[index]);
            let keys = Keys::numbers(colors.iter().map(|(time, color)| (*time, color.0[index])));
            self.add_keys_that_act(combined, channel, keys);
        }
    }

    /// Shows and hides a node in the latest clip.
    pub fn add_visibility(&mut self, node: usize, keys: &[(f64, bool)]) {
        let is_visible = self.nodes[node].input("visible") != Some(&false.into());
        if keys.iter().all(|(_, is_shown)| *is_shown == is_visible) {
            return;
        }
        let wired = self.nodes[node].wires.iter().find(|(input, ..)| *input == "visible").map(|(_, from, _)| *from);
        let switch = wired.unwrap_or_else(|| self.add_beside(node, "visible", "Expression", "holds"));
        self.nodes[switch].set("a", f64::from(is_visible));
        let (times, values) = keys.iter().map(|&(time, is_shown)| (time, f64::from(is_shown))).unzip();
        self.add_keys(switch, "a", Keys { channel: Channel::Number, sampling: Sampling::Step, times, values });
    }

    /// Places a node by each matrix in turn: through its pose, or through its `offset` if one shears or collapses.
    pub fn add_motion(&mut self, node: usize, matrices: &[(f64, DAffine3)]) {
        let mut poses = Vec::new();
        let mut latest = Pose::IDENTITY;
        for (time, matrix) in matrices {
            let Some(pose) = pose_of(matrix, &latest) else { return self.add_moving_offset(node, matrices) };
            poses.push((*time, pose));
            latest = pose;
        }
        let Some((_, first)) = poses.first() else { return };
        self.nodes[node].set_pose(first);
        self.add_keys_that_act(
            node,
            "position",
            Keys::vectors(poses.iter().map(|(time, pose)| (*time, pose.position))),
        );
        let turns = poses.iter().map(|(time, pose)| (*time, quaternion_of(pose.rotation)));
        self.add_keys_that_act(node, "rotation", Keys::rotations(turns));
        self.add_keys_that_act(node, "scale", Keys::vectors(poses.iter().map(|(time, pose)| (*time, pose.scale))));
    }

    fn add_moving_offset(&mut self, node: usize, matrices: &[(f64, DAffine3)]) {
        let offset = self.add_beside(node, "offset", "MatrixFromAxes", "matrix");
        for (index, input) in ["x", "y", "z", "origin"].into_iter().enumerate() {
            let column = |matrix: &DAffine3| glam::DVec3::from(matrix.to_cols_array_2d()[index]);
            self.nodes[offset].set(input, column(&matrices[0].1));
            let keys = Keys::vectors(matrices.iter().map(|(time, matrix)| (*time, column(matrix))));
            self.add_keys_that_act(offset, input, keys);
        }
    }

    /// A new value node that is wired to that input.
    pub fn add_beside(&mut self, node: usize, input: &'static str, kind: &'static str, output: &'static str) -> usize {
        let reader = &self.nodes[node];
        let source = self.add(ModelNode::new(kind, &format!("{} {input}", reader.name)).within(reader.parent));
        self.nodes[node].wires.push((input, source, output));
        source
    }
}

fn typed<'a, T: nestwire_graph::PortType>(
    values: impl Iterator<Item = (f64, &'a Value)>,
) -> impl Iterator<Item = (f64, T)> {
    values.filter_map(|(time, value)| Some((time, value.to()?)))
}
