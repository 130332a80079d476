//! `merge` and `diff` on the command line, and as the drivers of the real git, set up as the manual says.

use crate::command_line::nestwire;
use crate::support::*;
use serde_json::{Value as Json, json};
use std::path::Path;
use std::process::Command;

const SCENE: &str = "sets/my room.ron";

struct Repository(Client);

impl Repository {
    fn new() -> Self {
        let repository = Self(Client::new());
        repository.run("git init -q -b main . && git config user.name Test && git config user.email test@example.com");
        repository.run(&manual_block("git config"));
        std::fs::create_dir(repository.0.path("sets")).unwrap();
        repository.commit();
        repository
    }

    /// Whether a script succeeded, and all that it printed.
    fn attempt(&self, script: &str) -> (bool, String) {
        let program = Path::new(env!("CARGO_BIN_EXE_nestwire"));
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [program.parent().unwrap().into()].into_iter().chain(std::env::split_paths(&inherited));
        let output = Command::new("sh")
            .args(["-ec", &format!("exec 2>&1\n{script}")])
            .current_dir(self.0.path(""))
            // A hook that runs the tests has variables that lead to its own repository.
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let (has_succeeded, printed) = self.attempt(script);
        assert!(has_succeeded, "{script}: {printed}");
        printed
    }

    fn commit(&self) {
        self.run("git add -A && git commit -qm change");
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.0.path(SCENE)).unwrap()
    }

    fn scene(&self) -> Client {
        let mut client = Client::new();
        if self.0.path(SCENE).exists() {
            client.open(&self.0.path(SCENE));
        }
        client
    }

    fn edit(&self, commands: impl IntoIterator<Item = Json>) {
        self.scene().after(commands).scene.save(self.0.path(SCENE)).unwrap();
        self.commit();
    }

    /// Leaves `main` checked out, and the second edit on the branch `theirs`.
    fn diverge(&self, ours: impl IntoIterator<Item = Json>, theirs: impl IntoIterator<Item = Json>) {
        self.run("git checkout -qb theirs");
        self.edit(theirs);
        self.run("git checkout -q main && mkdir -p sets");
        self.edit(ours);
    }
}

fn manual_block(part: &str) -> String {
    let mut blocks = include_str!("../../docs/git.md").split("```").filter_map(|block| block.strip_prefix("sh\n"));
    blocks.find(|block| block.contains(part)).unwrap().into()
}

fn torus(radius: f64) -> Json {
    add("Torus", "torus", "scene", json!({ "radius": radius }))
}

#[test]
fn two_new_nodes_of_one_id_merge_and_links_stay() {
    let repository = Repository::new();
    repository.0.write("wood.png", four_color_png());
    repository.0.write("sets/parts.ron", Client::with("Module crate\n Parameter width\n Box b").saved());
    let typed = r#"(version: 2, nodes: {
        "wood": (kind: "Texture", inputs: (image: "../wood.png")),
        "lib": (kind: "Library", inputs: (path: "parts.ron")),
        "a": (kind: "Instance", inputs: (width: 2), wires: (module: "lib.object")),
    })"#;
    repository.0.write(SCENE, typed);
    repository.commit();
    repository.diverge([torus(2.0), set("a.width", 5)], [torus(3.0)]);
    assert_has(
        &repository.run("git merge theirs"),
        "my room.ron: both sides added a `torus`, so theirs becomes `torus_2`",
    );
    assert_has(&repository.text(), r#"image: "../wood.png","#);
    assert_has(&repository.text(), r#"path: "parts.ron","#);
    let mut scene = repository.scene();
    assert_eq!(["torus.radius", "torus_2.radius", "a.width"].map(|port| scene.get(port)), [2.0, 3.0, 5.0]);
    assert_eq!((scene.errors(), scene.warnings()), (vec![], vec![]));
    assert_eq!(repository.run("git status --porcelain"), "");
}

#[test]
fn a_file_that_both_added_merges_in_a_rebase() {
    let repository = Repository::new();
    repository.diverge([torus(2.0)], [torus(3.0), set("scene.fps", 30)]);
    repository.run("git rebase theirs");
    let mut scene = repository.scene();
    assert_eq!(["torus.radius", "torus_2.radius", "scene.fps"].map(|port| scene.get(port)), [3.0, 2.0, 30.0]);
}

#[test]
fn a_conflict_leaves_our_file_and_is_settled_as_the_manual_says() {
    let repository = Repository::new();
    repository.edit([add("Box", "crate", "scene", json!({})), add("Sphere", "lamp", "scene", json!({}))]);
    repository
        .diverge([set("crate.size", 2), set("lamp.radius", 2)], [set("crate.size", 3), remove("lamp"), torus(2.0)]);
    let ours = repository.text();
    let (has_merged, printed) = repository.attempt("git merge theirs");
    assert_has(&printed, "conflict: sets/my room.ron: `crate.size`: both changed it");
    assert_eq!((has_merged, repository.text()), (false, ours));
    repository.run("git diff && git diff --cached");

    repository.run(&manual_block("SETTLE=").replace("room.ron", &format!("'{SCENE}'")));
    repository.commit();
    let mut scene = repository.scene();
    assert_eq!(["lamp.radius", "torus.radius"].map(|port| scene.get(port)), [2.0, 2.0]);
    assert_near!(scene.get("crate.size"), [3, 3, 3]);
}

#[test]
fn git_shows_added_changed_renamed_broken_and_deleted_scenes() {
    let repository = Repository::new();
    let last_change = || repository.run("git diff HEAD~ HEAD");
    repository.edit([torus(2.0)]);
    assert_eq!(last_change(), "--- /dev/null\n+++ b/sets/my room.ron\n+ torus: Torus in scene\n+ torus.radius: 2.0\n");
    repository.run("git mv sets/*.ron ./-moved.ron");
    let moved = std::fs::read_to_string(repository.0.path("-moved.ron")).unwrap();
    repository.0.write("-moved.ron", moved.replace("2.0", "3.0"));
    repository.commit();
    assert_eq!(last_change(), "--- a/sets/my room.ron\n+++ b/-moved.ron\n~ torus.radius: 2.0 → 3.0\n");
    repository.0.write("-moved.ron", "(version: 4");
    assert_has(&repository.run("git diff"), "not compared: new: line 1");
    repository.run("git rm -qf ./-moved.ron && git commit -qm gone");
    assert_has(&last_change(), "+++ /dev/null\n- torus: Torus in scene\n");
}

#[test]
fn by_hand_a_conflict_writes_nothing() {
    let client = Client::new();
    for (name, size) in [("base", 1), ("ours", 2), ("theirs", 3)] {
        let node = format!(r#""a": (kind: "Box", canvas: ({size}, 0), inputs: (size: {size}))"#);
        client.write(name, format!("(version: 4, nodes: {{ {node} }})"));
    }
    assert_eq!(nestwire(&client, "merge base ours theirs -o out").0, 1);
    assert_eq!(std::fs::read_dir(client.path("")).unwrap().count(), 3);
    let (status, _, messages) = nestwire(&client, "merge base ours theirs -o out --prefer a.size=theirs");
    assert_eq!(status, 0);
    assert_has(&messages, "settled for theirs: ours: `a.size`");
    assert_eq!(nestwire(&client, "diff theirs out").1, "1 node moved on the canvas\n");
    assert_eq!(nestwire(&client, "diff theirs out --canvas").1, "~ a canvas: (3.0, 0.0) → (2.0, 0.0)\n");
    for misuse in ["diff ours", "diff base ours theirs", "merge base ours theirs -o out --prefer mine"] {
        assert_eq!(nestwire(&client, misuse).0, 2);
    }
}
