//! CSV files: as variants of a scene, and as points.

use crate::command_line::nestwire;
use crate::support::*;
use crate::unwrap::mesh_of;
use serde_json::{Value as Json, json};

fn with_a_crate() -> Client {
    let client = Client::with(
        r#"
        Parameter width {"label": "side length", "default": 1, "min": 0.1, "max": 2000}
        Box crate
        width.value -> crate.size"#,
    );
    client.write("crate.ron", client.saved());
    client
}

#[track_caller]
fn run(client: &Client, table: impl AsRef<[u8]>, flags: &str) -> (i32, String) {
    client.write("t.csv", table);
    let (status, _, messages) = nestwire(client, &format!("export crate.ron --table t.csv {flags}"));
    (status, messages)
}

/// The greatest corner of a model.
#[track_caller]
fn corner(client: &Client, name: &str) -> Json {
    let mut opened = Client::new();
    opened.open(&client.path(name));
    opened.stats()["bounds"][1].clone()
}

fn models(client: &Client) -> Vec<String> {
    let names =
        std::fs::read_dir(client.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut models = Vec::from_iter(names.filter(|name| !["crate.ron", "t.csv"].contains(&&**name)));
    models.sort();
    models
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf_16 =
        Vec::from_iter("\u{feff}name\tside length\na\t0.5\nb\t1250.5\n".encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        "name,side length\na,0.5\nb,1250.5",
        "\u{feff}Name;Side_Length\r\na;0,5\r\n;\r\n\r\nb;1.250,5\r\n",
        "Crates, spring edition\n,,\n NAME , SIDE LENGTH ,\n\"a\",50%,\nb,\"1,250.5\",\n",
        "sep=;\rname;side length\ra;5E-1\rb;1 250,5\r",
        ",name,side length\n0,a,\"0,5\"\n1, \"b\",\"1250,5\"\n",
    ];
    for table in texts.map(Vec::from).into_iter().chain([utf_16]) {
        let client = with_a_crate();
        let (status, messages) = run(&client, &table, "-o {name}.stl");
        assert!(status == 0 && !messages.contains("warning"), "{messages}");
        assert_near!(
            [corner(&client, "a.stl"), corner(&client, "b.stl")],
            [[0.25, 0.25, 0.25], [625.25, 625.25, 625.25]]
        );
    }
    let client = with_a_crate();
    assert_eq!(run(&client, "side length\n0,5\n3\n", "-o {side_length}.stl").0, 0);
    assert_eq!(models(&client), ["0.5.stl", "3.stl"]);
}

#[test]
fn a_column_sets_any_input_and_an_empty_cell_leaves_it() {
    let client = with_a_crate();
    let table = "Crate.Position;side length;crate.visible;note\n1,5 0 0;4;YES;x\n(0, 2, 0);;;\n;;1;\n";
    let (status, messages) = run(&client, table, "--threads 1 -o out/{n}.stl");
    assert_eq!(status, 0, "{messages}");
    assert_has(&messages, "the column `note` names no parameter or input");
    assert_has(&messages, "3 of 3");
    assert_near!(
        [1, 2, 3].map(|n| corner(&client, &format!("out/{n}.stl"))),
        [[3.5, 2, 2], [0.5, 2.5, 0.5], [0.5, 0.5, 0.5]]
    );
}

#[test]
fn a_fault_is_named_before_anything_is_written() {
    for (table, cause) in [
        ("Title\n\nname,side length\na,1\n\nb,wide\n", "row 6, column `side length`: `wide` is not a number"),
        ("name,side length\na,1\nb,9000\n", "row 3, column `side length`"),
        ("name;side length\na;1.250\n", "may be 1.25 or 1250"),
        ("name;side length\n1.1;1,250\n1.2;2,500\n", "may be 1250 or 1.25"),
        ("name,side length,tags\na,1.250,\"3,4\"\n", "may be 1.25 or 1250"),
        ("name,side length\n5\" pipe,1\n\"b,2\nc,3\n", "row 3: a quote is never closed"),
        ("name,side length,width.default\na,1,2\n", "set the same input"),
        ("name,side length\na,0,5\n", "row 2: it has more cells than the header"),
        ("name,side length\na,1\nA,2\n", "rows 2 and 3 would both be"),
        ("name,side length\n..,1\n", "row 2, column `name`: `..` cannot name a file"),
        ("name,side length\n\"a,1\nb,2\n", "row 2: a quote is never closed"),
        ("name,Name\na,b\n", "two columns are named"),
        ("name,crate.size\na,1\n", "a wire overrides"),
        ("name,side length\n", "no rows"),
        ("side length\n1\n", "--out has {name}, and there is no such column"),
        ("a,b\n1,2\n", "no header"),
    ] {
        let client = with_a_crate();
        let (status, messages) = run(&client, table, "-o {name}.stl");
        assert_has(&messages, cause);
        assert_eq!((status, models(&client)), (1, vec![]));
    }
}

#[test]
fn a_cell_cannot_steer_where_a_file_goes() {
    let client = with_a_crate();
    assert_eq!(run(&client, "name\n../../up\n/tmp/abs\nC:\\win\n{n}####\nNUL\n.hidden\n", "-o {name}.stl").0, 0);
    assert_eq!(models(&client), ["C_win.stl", "_NUL.stl", "hidden.stl", "n.stl", "tmp_abs.stl", "up.stl"]);
    assert_has(&run(&client, "name\nZoe\u{308}\nTotal\n", "-o {name}.stl").1, "row 3 looks like a total");
    assert!(client.path("Zoë.stl").exists());
    assert_has(&run(&client, "name\ncrate\n", "-o {name}.ron").1, "would write over crate.ron");
    assert_has(&run(&client, "name\ncrate.ron\n", "-o {name}").1, "may not choose the format");
}

#[test]
fn rows_are_split_and_resumed_and_threads_change_nothing() {
    let client = with_a_crate();
    let table = "side length\n1\n2\n3\n4\n5\n";
    assert_eq!(run(&client, table, "--rows 4..9 -o {n}.glb").0, 0);
    assert_eq!(models(&client), ["4.glb", "5.glb"]);
    assert_has(
        &nestwire(&client, "export crate.ron --table t.csv --resume --threads 3 -o {n}.glb").2,
        "kept 2 outputs",
    );
    assert_eq!(run(&client, table, "--threads 1 -o one_{n}.glb").0, 0);
    for n in 1..=5 {
        let [many, one] = ["", "one_"].map(|start| std::fs::read(client.path(&format!("{start}{n}.glb"))).unwrap());
        assert!(many == one);
    }
    assert_eq!(nestwire(&client, "render crate.ron --table t.csv --rows 2..2 --size 8x8 -o {n}.png").0, 0);
    assert!(client.path("2.png").exists());
}

fn points(table: &str, inputs: Json) -> Client {
    let mut client = Client::new();
    let path = client.write("points.csv", table);
    client.run(batch([add("CsvPoints", "rows", "scene", inputs), set("rows.path", json!(path))]));
    client
}

#[test]
fn a_table_is_points_with_an_attribute_for_each_column() {
    let table = "\u{feff}Survey 7\r\nX;Y;Z;Trunk Width;Count;Species;Alive;Color\r\n1,5;2;3;0,25;7;Oak;TRUE;#ff0000\r\n\r\n4;5;6;;16777217;ash;no;#0000ff\r\n0;0;0;1;1;OAK;yes;#ffffff\r\n";
    let mut client = points(table, json!({}));
    assert_near!(client.mesh("rows")["positions"], [[1.5, 2, 3], [4, 5, 6], [0, 0, 0]]);
    let mesh = mesh_of(&mut client, "rows");
    let column = |name| mesh.find_attribute(name).unwrap();
    assert_eq!(column("trunk_width").numbers(), [0.25, 0.0, 1.0]);
    assert_eq!(column("count").as_ints().unwrap(), [7, 16_777_217, 1]);
    assert_eq!(column("species").as_ints().unwrap(), [0, 1, 0]);
    assert_eq!(column("alive").as_bools().unwrap(), [true, false, true]);
    assert_eq!(column("color").get(1), [0.0, 0.0, 1.0, 1.0]);
    assert_has(&client.warnings()[0], "`trunk_width` has cells without a value, as in row 5");
}

#[test]
fn map_coordinates_keep_their_digits_and_a_slip_is_named() {
    let mut client = points(
        "east,north\n500000.01,5400000.02\n500001.03,5400002.04\n",
        json!({ "x": "East", "y": "North", "up": "Z" }),
    );
    assert_near!(client.stats()["bounds"], [[500_000.01, 0, -5_400_002.04], [500_001.03, 0, -5_400_000.02]]);
    assert_has(&client.warnings()[0], "set `origin` to 500000, 5400000, 0");
    client.run(set("rows.origin", json!([500_000, 5_400_000, 0])));
    assert_near!(client.mesh("rows")["positions"], [[0.01, 0, -0.02], [1.03, 0, -2.04]]);

    let mut client = points("//X,Y,Z (m),up,height,age,\n0,0,1,0 1 0,12.5 m,N/A,a\n1,1,2,1 0 0,3 m,4,b\n", json!({}));
    assert_eq!(mesh_of(&mut client, "rows").attribute("up", 3).unwrap().get(1), [1.0, 0.0, 0.0]);
    for doubt in ["set `z` to `z_(m)`", "`height` has more than numbers", "`age` has cells without a value"] {
        assert_has(&client.warnings().concat(), doubt);
    }
    assert_has(
        &points("x,y,h\n0,0,1\n1,1,2\n2,2,3m\n", json!({})).errors()[0],
        "row 4, column `h`: `3m` is not a number",
    );
    assert_has(&points("x,height\n0,0\n", json!({})).errors()[0], "there is no column `y`");
}
