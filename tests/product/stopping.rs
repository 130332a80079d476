//! Commands that are stopped by a signal, resumed, or left without a reader.

use crate::command_line::nestwire;
use crate::support::*;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

const PROGRAM: &str = env!("CARGO_BIN_EXE_nestwire");

fn moving_box() -> Client {
    let mut client = Client::with("Transform m\n Box a {\"material\": \"#ff0000\"}\nTime t\nt.seconds -> a.position");
    client.export("in.ron");
    std::fs::create_dir(client.path("out")).unwrap();
    client
}

fn outputs(client: &Client) -> Vec<String> {
    let entries = std::fs::read_dir(client.path("out")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Returns once the command has begun that many files.
fn started(client: &Client, program: &str, arguments: &str, files: usize) -> Child {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(client.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for(client, &mut child, files);
    child
}

fn wait_for(client: &Client, child: &mut Child, files: usize) {
    while outputs(client).len() < files {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn send(child: &Child, signal: i32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn a_signal_keeps_the_finished_outputs_whole_and_nothing_else() {
    let hangup = if cfg!(target_os = "linux") && !ignores_hangups() { 1 } else { 15 };
    let commands = [
        ("render in.ron --frames 0..90000 --size 32x32 -o out/f#####.png", 2),
        ("export in.ron --frames 0..90000 -o out/f#####.obj", 15),
        ("export in.ron --sweep a.size=1..90000 --frame 0 -o out/f{n}.glb", hangup),
        ("apply in.ron m --set m.enabled=false --frames 0..90000 -o out/f#####.ron", 15),
    ];
    for (arguments, signal) in commands {
        let client = moving_box();
        let mut child = started(&client, PROGRAM, arguments, 5);
        send(&child, signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal), "{arguments}");
        let names = outputs(&client);
        assert!(names.len() >= 4 && names.iter().all(|name| name.starts_with('f')), "{names:?}");
        let last = client.path("out").join(names.last().unwrap());
        if arguments.starts_with("render") {
            assert_eq!(image::open(last).unwrap().width(), 32);
        } else {
            assert_eq!(Client::new().open(&last), "[]");
        }
    }
}

/// The tests themselves may run under `nohup`.
fn ignores_hangups() -> bool {
    Command::new("sh").args(["-c", "kill -1 $$"]).status().unwrap().success()
}

#[test]
fn a_file_that_is_half_written_is_taken_away() {
    let client = moving_box();
    let precious = client.write("out/film.gif", "precious");
    let mut child = started(&client, PROGRAM, "render in.ron --frames 0..90000 --size 4000x4000 -o out/film.gif", 2);
    send(&child, 2);
    assert!(!child.wait().unwrap().success());
    assert_eq!((outputs(&client), std::fs::read(precious).unwrap()), (vec!["film.gif".into()], b"precious".into()));
}

#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let client = moving_box();
    let mut child = started(&client, "nohup", &format!("{PROGRAM} export in.ron --frames 0..90000 -o out/##.stl"), 2);
    send(&child, 1);
    wait_for(&client, &mut child, outputs(&client).len() + 300);
    send(&child, 15);
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn resuming_keeps_what_the_stopped_run_wrote_but_nothing_older() {
    let client = moving_box();
    let date = |name: &str, seconds| {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        File::options().write(true).open(client.path(name)).unwrap().set_modified(time).unwrap();
    };
    let kept = |arguments: &str, scene_saved| {
        date("in.ron", scene_saved);
        // The third is from a run before the one that was stopped.
        for (name, seconds) in [("1-00", 300), ("1-01", 301), ("2-00", 200), ("2-01", 302)] {
            let name = format!("out/{name}.stl");
            client.write(&name, "kept");
            date(&name, seconds);
        }
        assert_eq!(nestwire(&client, arguments).0, 0);
        let is_kept = |name: &String| std::fs::read(client.path("out").join(name)).unwrap() == b"kept";
        Vec::from_iter(outputs(&client).into_iter().filter(is_kept)).join(" ")
    };
    let export = "export in.ron --sweep a.size=1;2 --frames 0..1 -o out/{n}-##.stl";
    assert_eq!(kept(&format!("{export} --resume"), 100), "1-00.stl 1-01.stl");
    assert_eq!(kept(&format!("{export} --resume"), 400), "");
    assert_eq!(kept(export, 100), "");
    assert_has(&nestwire(&client, "apply in.ron m --frames 0..2 -o out/1-##.stl --resume").2, "kept 2 outputs");
    assert!(client.path("out/1-02.stl").exists());
}

#[test]
fn closed_outputs_change_neither_the_result_nor_the_status() {
    let client = moving_box();
    client.write(
        "requests",
        "{\"id\":1,\"method\":\"kinds\"}\n".repeat(3) + r#"{"id":2,"method":"save","params":{"path":"out/c.ron"}}"#,
    );
    for (arguments, status) in [
        ("export in.ron --set a.position=1 -o out/a.stl", 0),
        ("apply in.ron m -o out/b.ron", 0),
        ("serve", 0),
        ("merge in.ron in.ron out/b.ron -o out/d.ron", 0),
        ("diff in.ron out/b.ron", 0),
        ("completions zsh", 0),
        ("nodes --markdown", 0),
        ("--help", 0),
        ("eval in.ron --frames 0..900", 0),
        ("eval in.ron --set a.size=1e300", 1),
        ("check absent.ron", 1),
        ("export", 2),
    ] {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(PROGRAM);
        command
            .args(arguments.split(' '))
            .current_dir(client.path(""))
            .stdin(File::open(client.path("requests")).unwrap());
        let outcome = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(outcome.code(), Some(status), "{arguments}");
    }
    assert_eq!(outputs(&client), ["a.stl", "b.ron", "c.ron", "d.ron"]);
}
