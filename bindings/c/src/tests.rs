//! What a C program cannot bring about or look at. `tests/test.c` has the rest.

use crate::session::Session;
use crate::status::Status;
use nestwire_graph::Kind;
use std::path::Path;

/// With `NESTWIRE_WRITE_HEADER` set, it writes the header first.
#[test]
fn the_header_is_what_the_source_generates() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_root_or_default(folder);
    let header = cbindgen::Builder::new().with_src(folder.join("src/lib.rs")).with_config(config).generate().unwrap();
    let mut generated = Vec::new();
    header.write(&mut generated);
    let path = folder.join("include/nestwire.h");
    if std::env::var_os("NESTWIRE_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), String::from_utf8(generated).unwrap());
}

#[test]
fn no_panic_crosses_and_the_scene_goes_on() {
    let mut kinds = nestwire_formats::kinds();
    kinds.add(Kind::builder("Faulty", "Panics.").source(|_, _| panic!("out of order")).unwrap()).unwrap();
    let session = Session::new(kinds);
    let scene = Some(&session);
    let result = || session.lock().result.to_str().unwrap().to_owned();
    for kind in ["Box", "Faulty"] {
        assert_eq!(Session::run(scene, |state| state.call("add", &format!(r#"{{"kind": "{kind}"}}"#))), Status::Ok);
    }

    assert_eq!(crate::nestwire_draw(scene), Status::Incomplete);
    assert!(result().contains("out of order"), "{}", result());

    assert_eq!(Session::run(scene, |_| panic!("elsewhere")), Status::Refused);
    assert_eq!(Session::run(scene, |state| state.call("stats", "{}")), Status::Ok);
    assert!(result().contains(r#""faces":6"#), "{}", result());
}

#[test]
fn busy_scenes_keep_no_other_waiting() {
    // More scenes than there are threads in a pool are all at work at once, or none of them would return.
    let count = std::thread::available_parallelism().unwrap().get() + 1;
    let all_at_work = std::sync::Barrier::new(count);
    let work = || {
        let status = Session::run(Some(&Session::new(Default::default())), |state| {
            all_at_work.wait();
            state.call("tree", "{}")
        });
        assert_eq!(status, Status::Ok);
    };
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(work);
        }
    });
}
