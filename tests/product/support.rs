//! What the tests share: a client of the protocol, and measures of what is drawn.

use nestwire::glam::{DAffine3, DMat4, DVec3};
use nestwire::{Scene, Value};
use nestwire_protocol::Connection;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A scene with the built-in and the toy kinds, driven as a script would drive it.
pub struct Client {
    pub scene: Scene,
    pub notifications: Vec<String>,
    connection: Connection,
    folder: TempDir,
}

#[derive(Debug)]
pub struct Refusal {
    pub kind: String,
    pub message: String,
}

pub fn command(method: &str, params: Json) -> Json {
    json!({ "method": method, "params": params })
}

pub fn add(kind: &str, id: &str, into: &str, inputs: Json) -> Json {
    command("add", json!({ "kind": kind, "id": id, "into": into, "inputs": inputs }))
}

/// `wire("a.value", "b.size")`
pub fn wire(from: &str, to: &str) -> Json {
    let (from, output) = from.rsplit_once('.').unwrap();
    let (to, input) = to.rsplit_once('.').unwrap();
    command("connect", json!({ "from": from, "output": output, "to": to, "input": input }))
}

pub fn unwire(port: &str) -> Json {
    let (node, input) = port.rsplit_once('.').unwrap();
    command("disconnect", json!({ "node": node, "input": input }))
}

pub fn set(port: &str, value: impl Into<Json>) -> Json {
    let (node, input) = port.rsplit_once('.').unwrap();
    command("set", json!({ "node": node, "input": input, "value": value.into() }))
}

pub fn apply(node: &str) -> Json {
    command("invoke", json!({ "node": node, "action": "apply" }))
}

pub fn invoke(node: &str, action: &str, args: Json) -> Json {
    command("invoke", json!({ "node": node, "action": action, "args": args }))
}

/// `key("a.position", 10, json!([1, 0, 0]))`
pub fn key(port: &str, frame: impl Into<Json>, value: Json) -> Json {
    let (node, input) = port.rsplit_once('.').unwrap();
    invoke(node, "key", json!({ "input": input, "frame": frame.into(), "value": value }))
}

pub fn batch(commands: impl IntoIterator<Item = Json>) -> Json {
    command("batch", json!({ "commands": Vec::from_iter(commands) }))
}

pub fn remove(node: &str) -> Json {
    command("remove", json!({ "node": node }))
}

impl Client {
    pub fn new() -> Self {
        let scene = Scene::new(crate::toys::kinds());
        Self { scene, notifications: Vec::new(), connection: Connection::default(), folder: TempDir::new().unwrap() }
    }

    /// A scene of the nodes in an outline, one a line as `Kind id {inputs}`, each held by the line it is indented
    /// under. A line `a.value -> b.size` is a wire.
    pub fn with(outline: &str) -> Self {
        let mut client = Self::new();
        let mut holders = Vec::<(usize, &str)>::new();
        let mut commands = Vec::new();
        for line in outline.lines().filter(|line| !line.trim().is_empty()) {
            let depth = line.len() - line.trim_start().len();
            let mut words = line.trim().splitn(3, ' ');
            match (words.next().unwrap(), words.next().unwrap(), words.next().unwrap_or("{}")) {
                (from, "->", to) => commands.push(wire(from, to)),
                (kind, id, inputs) => {
                    holders.retain(|(outer, _)| *outer < depth);
                    let holder = holders.last().map_or("scene", |(_, id)| id);
                    commands.push(add(kind, id, holder, serde_json::from_str(inputs).unwrap()));
                    holders.push((depth, id));
                }
            }
        }
        client.run(command("batch", json!({ "commands": commands })));
        client
    }

    #[track_caller]
    pub fn after(mut self, commands: impl IntoIterator<Item = Json>) -> Self {
        self.run(batch(commands));
        self
    }

    pub fn send(&mut self, line: &str) -> Vec<Json> {
        let answer = self.connection.answer(&mut self.scene, line.as_bytes());
        answer.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn attempt(&mut self, mut request: Json) -> Result<Json, Refusal> {
        request["id"] = 1.into();
        let mut lines = self.send(&request.to_string());
        let mut reply = lines.pop().unwrap();
        let text = |json: &Json| json.as_str().unwrap().to_owned();
        self.notifications
            .extend(lines.iter().map(|line| text(&line["method"]) + " " + &text(&line["params"]["node"])));
        match reply.get("error") {
            Some(error) => Err(Refusal { kind: text(&error["data"]["kind"]), message: text(&error["message"]) }),
            None => Ok(reply["result"].take()),
        }
    }

    #[track_caller]
    pub fn run(&mut self, request: Json) -> Json {
        self.attempt(request).unwrap()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Json) -> Json {
        self.run(command(method, params))
    }

    /// Asserts a refusal of that kind which changes nothing, and returns its message.
    #[track_caller]
    pub fn refused(&mut self, kind: &str, request: Json) -> String {
        let before = self.saved();
        let refusal = self.attempt(request).unwrap_err();
        assert_eq!(refusal.kind, kind, "{}", refusal.message);
        assert_eq!(self.saved(), before);
        refusal.message
    }

    /// Applies a modifier, and asserts that the picture stays, that the file is sound, and that it is one undo step.
    #[track_caller]
    pub fn apply_lawfully(&mut self, node: &str) -> Json {
        let drawn = self.drawn();
        let before = self.saved();
        let reply = self.run(apply(node));
        assert_same_picture(&self.drawn(), &drawn);
        assert_same_picture(&self.reopened().drawn(), &drawn);
        assert!(self.scene.undo());
        assert_eq!(self.saved(), before);
        assert!(self.scene.redo());
        self.assert_sound();
        reply
    }

    #[track_caller]
    pub fn assert_sound(&mut self) {
        assert_eq!(self.scene.check().unwrap(), [""; 0]);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    /// Opens a file, and returns its warnings on one line.
    #[track_caller]
    pub fn open(&mut self, path: &Path) -> String {
        self.call("open", json!({ "path": path }))["warnings"].to_string()
    }

    /// Why a file with that content does not open.
    #[track_caller]
    pub fn unopenable(&mut self, name: &str, content: impl AsRef<[u8]>) -> String {
        let message = self.attempt(command("open", json!({ "path": self.write(name, content) }))).unwrap_err().message;
        assert_has(&message, name);
        message
    }

    #[track_caller]
    pub fn export(&mut self, name: &str) -> PathBuf {
        self.call("export", json!({ "path": self.path(name) }));
        self.path(name)
    }

    /// Another client that has opened an export of this scene.
    #[track_caller]
    pub fn through(&mut self, name: &str) -> Self {
        let mut other = Self::new();
        other.open(&self.export(name));
        other
    }

    pub fn saved(&self) -> String {
        self.scene.to_ron(self.folder.path()).unwrap()
    }

    pub fn reopened(&self) -> Self {
        let host = self.scene.host().clone();
        let mut scene =
            Scene::from_ron_with_host(&self.saved(), self.folder.path(), crate::toys::kinds(), host).unwrap();
        scene.seek(self.scene.frame()).unwrap();
        Self { scene, ..Self::new() }
    }

    #[track_caller]
    pub fn get(&mut self, port: &str) -> Json {
        let (node, port) = port.rsplit_once('.').unwrap();
        self.call("get", json!({ "node": node, "port": port }))
    }

    #[track_caller]
    pub fn get_in_full(&mut self, port: &str) -> Json {
        let (node, port) = port.rsplit_once('.').unwrap();
        self.call("get", json!({ "node": node, "port": port, "full": true }))
    }

    #[track_caller]
    pub fn matrix(&mut self, port: &str) -> DAffine3 {
        DAffine3::from_mat4(DMat4::from_cols_slice(&numbers(&self.get(port))))
    }

    #[track_caller]
    pub fn origin(&mut self, node: &str) -> Json {
        json!(self.matrix(&format!("{node}.world")).translation.to_array())
    }

    #[track_caller]
    pub fn material(&mut self, node: &str, port: &str) -> std::sync::Arc<nestwire::Material> {
        self.scene.get(node, port).as_ref().map(Value::to).unwrap().unwrap()
    }

    pub fn held(&self, node: &str) -> Vec<&str> {
        self.scene.node(node).unwrap().held().map(|held| held.id()).collect()
    }

    /// The `node.output` that an input is wired from.
    pub fn source(&self, port: &str) -> Option<String> {
        let (node, input) = port.rsplit_once('.').unwrap();
        let port = self.scene.node(node).unwrap().inputs().find(|port| port.name == input).unwrap();
        port.wires.first().map(|wire| format!("{}.{}", wire.node, wire.output))
    }

    /// Evaluates, and asserts that a cancel after that many steps of progress stops it.
    pub fn cancel_after(&mut self, steps: u64) {
        let monitor = self.scene.monitor();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while monitor.progress().0 < steps {
                    std::thread::yield_now();
                }
                monitor.cancel();
            });
            assert_eq!(self.scene.evaluate().unwrap_err().kind(), nestwire::ErrorKind::Cancelled);
        });
    }

    pub fn ran(&mut self) -> u64 {
        self.scene.evaluate().unwrap().ran
    }

    /// Each as `node: message`.
    pub fn errors(&mut self) -> Vec<String> {
        self.scene.evaluate().unwrap().errors.iter().map(|error| format!("{}: {}", error.node, error.message)).collect()
    }

    pub fn warnings(&mut self) -> Vec<String> {
        self.scene.evaluate().unwrap().warnings.iter().map(|note| format!("{}: {}", note.node, note.message)).collect()
    }

    pub fn gltf_json(&mut self, name: &str) -> Json {
        serde_json::from_slice(&std::fs::read(self.export(name)).unwrap()).unwrap()
    }

    pub fn pixels(&mut self, size: [u32; 2]) -> image::RgbImage {
        let path = self.path("pixels.png");
        let mut options = nestwire::RenderOptions::default();
        options.size = size;
        nestwire::render(&mut self.scene, &path, &options).unwrap();
        image::open(path).unwrap().into_rgb8()
    }

    pub fn stats(&mut self) -> Json {
        self.call("stats", json!({}))
    }

    pub fn mesh(&mut self, node: &str) -> Json {
        self.call("mesh", json!({ "node": node }))
    }

    pub fn points(&mut self, node: &str) -> Vec<DVec3> {
        numbers(&self.mesh(node)["positions"]).chunks(3).map(DVec3::from_slice).collect()
    }

    /// The area, the volume and the length of the curves of what a node draws.
    #[track_caller]
    pub fn measures(&mut self, node: &str) -> [f64; 3] {
        self.run(batch([add("Measure", "gauge", "scene", json!({})), wire(&format!("{node}.geometry"), "gauge.of")]));
        let measures = ["area", "volume", "length"].map(|name| self.get(&format!("gauge.{name}")).as_f64().unwrap());
        self.scene.undo();
        measures
    }

    /// A field on each element of a node: `field("it.angle", "Edges of box")`. Vectors stay vectors.
    #[track_caller]
    pub fn field(&mut self, output: &str, place: &str) -> Json {
        let (elements, node) = place.split_once(" of ").unwrap();
        let (source, port) = output.rsplit_once('.').unwrap();
        let source = self.scene.node(source).unwrap();
        let declared = source.kind().outputs().find(|own| own.name() == port).unwrap().value_type().to_string();
        let chosen =
            if declared == "Any" { self.get(&output.replace(&format!(".{port}"), ".type")) } else { json!(declared) };
        let value_type = if chosen == "Bool" { json!("Float") } else { chosen };
        self.run(batch([
            add("FieldToList", "gauge", "scene", json!({ "elements": elements, "type": value_type })),
            wire(&format!("{node}.geometry"), "gauge.of"),
            wire(output, "gauge.field"),
        ]));
        let values = self.get_in_full("gauge.list");
        self.scene.undo();
        values
    }

    /// The same of a formula.
    #[track_caller]
    pub fn formula(&mut self, formula: &str, place: &str) -> Vec<f64> {
        self.run(add("Expression", "formula", "scene", json!({ "formula": formula })));
        let values = numbers(&self.field("formula.value", place));
        self.scene.undo();
        values
    }

    /// Points less edges plus faces of all that is drawn, if each edge is used once in each direction.
    pub fn closed_euler(&mut self) -> Option<i64> {
        let mesh = self.mesh("scene");
        let mut edges = std::collections::BTreeSet::new();
        let faces: Vec<Vec<u32>> = serde_json::from_value(mesh["faces"].clone()).unwrap();
        let mut sides = faces.iter().flat_map(|face| face.iter().zip(face.iter().cycle().skip(1)));
        let is_closed = sides.all(|side| edges.insert(side)) && edges.iter().all(|&(a, b)| edges.contains(&(b, a)));
        is_closed.then(|| (mesh["positions"].as_array().unwrap().len() + faces.len()) as i64 - edges.len() as i64 / 2)
    }

    pub fn health(&mut self, node: &str) -> Json {
        self.call("health", json!({ "node": node }))
    }

    /// Whether all that a node draws is sound solids.
    pub fn is_sound(&mut self, node: &str) -> bool {
        self.health(node).as_object().unwrap().values().all(|count| count == 0)
    }

    /// The colour of each drawn copy.
    pub fn colors(&mut self) -> Json {
        self.call("objects", json!({})).as_array().unwrap().iter().map(|copy| copy["color"].clone()).collect()
    }

    /// Every drawn point in the world, in order, then every face and every colour.
    pub fn drawn(&mut self) -> Vec<f64> {
        let mesh = self.mesh("scene");
        numbers(&json!([mesh["positions"], mesh["faces"], self.colors()]))
    }

    /// The area and the signed volume of all that is drawn, from the triangles of an STL export.
    pub fn area_and_volume(&mut self) -> Json {
        let stl = std::fs::read(self.export("measured.stl")).unwrap();
        let mut area = 0.0;
        let mut volume = 0.0;
        for record in stl[84..].chunks(50) {
            let numbers: Vec<f64> =
                record[12..48].as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect();
            let [a, b, c] = [0, 3, 6].map(|at| DVec3::from_slice(&numbers[at..]));
            area += (b - a).cross(c - a).length() / 2.0;
            volume += a.dot(b.cross(c)) / 6.0;
        }
        json!([area, volume])
    }
}

/// Those of a property test, unless `NESTWIRE_SEEDS` names others.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("NESTWIRE_SEEDS") else { return usual };
    let (first, end) = seeds.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn numbers(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(numbers).collect(),
        single => vec![single.as_f64().unwrap_or_else(|| panic!("{single} is not a number"))],
    }
}

#[track_caller]
pub fn assert_within(got: &Json, wanted: Json, tolerance: f64) {
    let a = numbers(got);
    let b = numbers(&wanted);
    assert!(a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= tolerance), "{got} is not {wanted}");
}

/// `assert_near!(got, [1, 2, 3])`, for numbers in any nesting.
macro_rules! assert_near {
    ($got:expr, $($wanted:tt)+) => { $crate::support::assert_within(&serde_json::json!($got), serde_json::json!($($wanted)+), 1e-5) };
}
pub(crate) use assert_near;

/// Within that share of what is wanted.
#[track_caller]
pub fn assert_about(got: f64, wanted: f64, share: f64) {
    assert!((got - wanted).abs() <= share * wanted.abs(), "{got} is not {wanted}");
}

#[track_caller]
pub fn assert_all(got: &Json, wanted: f64, tolerance: f64) {
    let all = numbers(got);
    assert!(!all.is_empty());
    assert_eq!(all.into_iter().find(|own| (own - wanted).abs() > tolerance), None, "not all are {wanted}");
}

#[track_caller]
pub fn assert_same_picture(got: &[f64], wanted: &[f64]) {
    assert_picture_within(got, wanted, 1e-7);
}

/// `share` is of the largest number in it.
#[track_caller]
pub fn assert_picture_within(got: &[f64], wanted: &[f64], share: f64) {
    assert_eq!(got.len(), wanted.len(), "other things are drawn");
    let size = wanted.iter().fold(1.0, |size: f64, number| size.max(number.abs()));
    let moved = got.iter().zip(wanted).find(|(a, b)| (*a - *b).abs() > share * size);
    assert_eq!(moved, None, "something has moved");
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

/// A PNG of two by two pixels: red and green above, blue and white below.
pub fn four_color_png() -> Vec<u8> {
    let pixels = image::RgbImage::from_raw(2, 2, vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255]).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A zip archive of those parts.
#[cfg(any(feature = "3mf", feature = "usd"))]
pub fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[cfg(any(feature = "3mf", feature = "fbx", feature = "svg", feature = "usd"))]
impl Client {
    /// One that has opened a file with that content, and the warnings of that.
    pub fn opening(name: &str, content: impl AsRef<[u8]>) -> (Self, String) {
        let mut client = Self::new();
        let warnings = client.open(&client.write(name, content));
        assert_eq!(client.errors(), [""; 0]);
        (client, warnings)
    }

    pub fn bounds_at(&mut self, frame: impl Into<f64>) -> Json {
        self.scene.seek(frame.into()).unwrap();
        self.stats()["bounds"].take()
    }

    /// How many nodes of that kind it has.
    pub fn count_of(&self, kind: &str) -> usize {
        self.scene.nodes().filter(|node| node.kind().name() == kind).count()
    }
}
