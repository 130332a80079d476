//! The commands and the scenes in the manual work, and its links lead somewhere. Its Rust runs as doc tests.

use crate::command_line::nestwire;
use crate::examples::examples;
use crate::support::*;
use std::fs;
use std::path::PathBuf;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(examples().join("../docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        docs.filter(|path| path.extension().is_some_and(|own| own == "md")).chain([examples().join("../README.md")]);
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let of_page = |(_, text): (_, String)| {
        Vec::from_iter(
            text.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).map(String::from),
        )
    };
    pages().into_iter().flat_map(of_page).collect()
}

#[test]
fn each_command_succeeds() {
    let client = Client::new();
    fs::create_dir(client.path("examples")).unwrap();
    for scene in fs::read_dir(examples()).unwrap().map(Result::unwrap) {
        fs::copy(scene.path(), client.path("examples").join(scene.file_name())).ok();
    }
    let blocks = blocks("sh").concat();
    let commands =
        Vec::from_iter(blocks.lines().filter_map(|line| line.strip_prefix("nestwire ")?.split(" > ").next()));
    assert!(commands.len() >= 8);
    for arguments in commands {
        let (status, _, messages) = nestwire(&client, &arguments.replace('\'', ""));
        assert_eq!(status, 0, "{arguments}: {messages}");
    }
}

#[test]
fn each_scene_and_each_node_opens_without_an_error() {
    assert!(blocks("ron").len() >= 3);
    for block in blocks("ron") {
        let scene = if block.starts_with("Nestwire(") { block } else { format!("(version: 2, nodes: {{{block}}})") };
        let mut client = Client::new();
        client.open(&client.write("manual.ron", scene));
        assert_eq!(client.errors(), [""; 0]);
    }
}

#[test]
fn each_link_finds_its_file_and_its_heading() {
    for (path, text) in pages() {
        for link in
            text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = fs::read(if file.is_empty() { path.clone() } else { path.with_file_name(file) }).expect(link);
            let slug = |line: &str| {
                line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-").replace([',', '`'], "")
            };
            let has_heading =
                || String::from_utf8_lossy(&target).lines().any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(anchor.is_empty() || has_heading(), "{link} in {}", path.display());
        }
    }
}

#[test]
fn each_of_blenders_names_finds_a_kind_of_its_row_and_the_count_is_true() {
    let kinds = nestwire::kinds();
    let page = include_str!("../../docs/blender.md");
    let (ways, lacks) = page.split_once("## What has no counterpart").unwrap();
    let cells = |text: &'static str, heading: &'static str| {
        let rows = text.lines().filter_map(|line| line.strip_prefix("| ")).filter(move |row| !row.starts_with(heading));
        rows.map(|row| Vec::from_iter(row.split('|').map(str::trim)))
    };
    let mut astray = Vec::new();
    let mut counts = [0; 2];
    for row in cells(ways, "In Blender") {
        for name in row[0].split(", ") {
            let found = nestwire_nodes::search::search(kinds.iter(), name);
            let is_of_row = |own: &nestwire_nodes::search::Found| row[1].split(", ").any(|kind| own.kind.is(kind));
            if !found.iter().take(2).any(is_of_row) {
                astray.push(name);
            }
            counts[usize::from(row[2].starts_with("In part"))] += 1;
        }
    }
    assert_eq!(astray, [""; 0]);
    let lacking: usize = cells(lacks, "Subject").map(|row| row[1].split(", ").count()).sum();
    assert_has(
        &page.replace('\n', " "),
        &format!("{} have a way and {} more have one in part. [{lacking} have", counts[0], counts[1]),
    );
}
