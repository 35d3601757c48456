//! Files that change in a watched directory, while the job runs and while it is down.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use futures::StreamExt;
use futures::executor::block_on;
use typed_table::connector::Json;
use typed_table::prelude::*;

use super::watch::{INTERVAL, Watch, csv};
use crate::support::{Sale, gzip, quietly, warnings};

/// Longer than a file takes to count as still.
const STILL: Duration = Duration::from_millis(5500);

/// A line of a changelog that sets the `x` of its one row.
fn change(x: i32) -> String {
    format!("{{\"op\":\"u\",\"after\":{{\"id\":1,\"x\":{x}}}}}\n")
}

/// A running job that has given the 1 and 2 of `a.csv`.
fn watch_of_one_file() -> Watch {
    let mut watch = Watch::new();
    watch.write("a.csv", csv(&[1, 2]));
    watch.start();
    watch.gives(&[1, 2]);
    watch
}

/// Makes the change to a directory whose `a.csv` has given 1 and 2, once while the job is down and
/// once while it runs. A further restart must bring nothing again.
#[track_caller]
fn after(change: impl Fn(&Watch), expected: &[i32]) {
    let _warnings = quietly();
    for is_down in [true, false] {
        let mut watch = Watch::new();
        watch.write("a.csv", csv(&[1, 2]));
        watch.write("other.csv", "name,amount\nBo,100\n");
        watch.start();
        watch.gives(&[1, 2, 100]);
        if is_down {
            watch.stop();
            change(&watch);
            watch.start();
        } else {
            change(&watch);
        }
        watch.gives(expected);
        watch.stop();
        watch.start();
        watch.gives(&[]);
    }
}

#[test]
fn a_file_that_begins_with_what_was_read_is_continued() {
    after(|watch| watch.append("a.csv", "3;Cy\n4;Dee\n"), &[3, 4]);
    after(|watch| watch.deliver("a.csv", csv(&[1, 2, 3])), &[3]);
    after(|watch| watch.deliver("a.csv", csv(&[1, 2])), &[]);
}

#[test]
fn any_other_file_under_the_name_is_new() {
    after(|watch| watch.write("a.csv", csv(&[3])), &[3]);
    after(|watch| watch.write("a.csv", csv(&[1, 3])), &[1, 3]);
    after(|watch| watch.deliver("a.csv", csv(&[3, 2, 4])), &[3, 2, 4]);
}

#[test]
fn every_byte_that_was_read_counts() {
    let (mut watch, mut amounts) = (Watch::new(), vec![1; 60_000]);
    watch.write("a.csv", csv(&amounts));
    watch.start();
    watch.gives(&amounts);
    watch.stop();
    amounts[31_000] = 2;
    watch.write("a.csv", csv(&amounts));
    watch.start();
    watch.gives(&amounts);
}

#[test]
fn a_file_that_is_restored_slowly_is_not_read_again() {
    let mut watch = Watch::new();
    watch.write("a.csv", csv(&[1, 2, 3, 4]));
    watch.start();
    watch.gives(&[1, 2, 3, 4]);
    watch.remove("a.csv");
    watch.gives(&[]);
    watch.write("a.csv", csv(&[1, 2]));
    watch.gives(&[]);
    watch.append("a.csv", "3;Ann\n4;Ann\n5;Ann\n");
    watch.gives(&[5]);
}

#[test]
fn a_moved_file_is_known() {
    after(|watch| watch.rename("a.csv", "b.csv"), &[]);
    let archive = |watch: &Watch| {
        fs::create_dir(watch.path("done")).unwrap();
        watch.rename("a.csv", "done/b.csv");
        watch.append("done/b.csv", "3;Cy\n");
    };
    after(archive, &[3]);
    let rotate = |watch: &Watch| {
        watch.append("a.csv", "3;Cy\n");
        watch.rename("a.csv", "old.csv");
        watch.deliver("a.csv", csv(&[4]));
    };
    after(rotate, &[3, 4]);
    let across_file_systems = |watch: &Watch| {
        watch.copy_with_time("a.csv", "b.csv");
        watch.remove("a.csv");
    };
    after(across_file_systems, &[]);
}

#[test]
fn a_path_that_is_one_file_may_be_gone_for_a_while() {
    let (_warnings, mut watch) = (quietly(), Watch::new());
    watch.write("log", csv(&[1]));
    watch.start_at("log");
    assert_eq!(watch.next().unwrap(), 1);
    watch.append("log", "2;Bo\n");
    assert_eq!(watch.next().unwrap(), 2);
    watch.rename("log", "log.1");
    watch.is_quiet_for(20 * INTERVAL);
    watch.write("log", csv(&[3]));
    assert_eq!(watch.next().unwrap(), 3);
}

#[test]
fn a_file_that_is_compressed_in_place_is_known() {
    let compress = |watch: &Watch| {
        watch.append("a.csv", "3;Ann\n");
        watch.write("a.csv.gz", gzip(csv(&[1, 2, 3])));
        watch.remove("a.csv");
    };
    after(compress, &[3]);

    let (mut watch, packed) = (watch_of_one_file(), gzip(csv(&[1, 2])));
    for half in packed.chunks(packed.len() / 2 + 1) {
        watch.append("a.csv.gz", half);
        watch.gives(&[]);
    }
    watch.remove("a.csv");
    watch.is_quiet_for(STILL);
}

#[test]
fn equal_bytes_under_two_names_are_two_files() {
    after(|watch| watch.deliver("b.csv", csv(&[1, 2])), &[1, 2]);
    // The second file is likely to get the inode of the first.
    let deliver_again = |watch: &Watch| {
        watch.remove("a.csv");
        watch.deliver("b.csv", csv(&[1, 2]));
    };
    after(deliver_again, &[1, 2]);
    for (name, bytes) in
        [("a.csv.2", csv(&[1, 2]).into_bytes()), ("tuesday.csv.gz", gzip(csv(&[1, 2])))]
    {
        let deliver_again = |watch: &Watch| {
            watch.remove("a.csv");
            watch.deliver(name, &bytes);
        };
        after(deliver_again, &[1, 2]);
    }
}

#[test]
fn a_compressed_file_that_comes_after_the_other_has_gone_is_a_second_delivery() {
    let mut watch = watch_of_one_file();
    watch.remove("a.csv");
    watch.gives(&[]);
    watch.is_quiet_for(Duration::from_millis(1500));
    watch.deliver("a.csv.gz", gzip(csv(&[1, 2])));
    watch.gives(&[1, 2]);
}

#[test]
fn a_file_that_is_only_named_like_a_copy_is_read_at_once() {
    let mut watch = watch_of_one_file();
    watch.write("a.csv.2", csv(&[1]));
    watch.gives(&[]);
    watch.append("a.csv.2", "3;Cy\n");
    // The files are read in the order of their names, so `b.csv` comes first only if `a.csv.2` waits.
    watch.deliver("b.csv", csv(&[4]));
    watch.gives(&[1, 3, 4]);
    watch.deliver("a.csv.gz", gzip(csv(&[5])));
    watch.deliver("c.csv", csv(&[6]));
    watch.gives(&[5, 6]);
}

#[test]
fn a_copy_is_a_second_file_if_its_original_stays_and_is_missed_if_it_goes() {
    let said = warnings(|| {
        let mut watch = watch_of_one_file();
        watch.deliver("a.csv.1", csv(&[1, 2]));
        watch.deliver("a.csv.2", csv(&[1]));
        watch.gives(&[]);
        watch.remove("a.csv.2");
        watch.gives(&[1, 2]);
    });
    assert!(said.contains("a.csv.2 has gone before it could be read"), "{said}");
}

#[test]
fn a_file_may_have_both_names_for_a_moment_while_it_is_moved() {
    let link = |watch: &Watch| fs::hard_link(watch.path("a.csv"), watch.path("b.csv")).unwrap();
    let copy = |watch: &Watch| watch.copy_with_time("a.csv", "b.csv");
    for give_second_name in [link, copy] {
        let mut watch = watch_of_one_file();
        give_second_name(&watch);
        watch.gives(&[]);
        watch.remove("a.csv");
        watch.gives(&[]);
        watch.append("b.csv", "3;Cy\n");
        watch.gives(&[3]);
    }
}

#[test]
fn a_log_that_is_copied_and_emptied_is_continued_in_its_copy() {
    for copy in ["a.csv.1", "a.csv-20250101"] {
        let rotate = |watch: &Watch| {
            watch.append("a.csv", "3;Cy\n");
            fs::copy(watch.path("a.csv"), watch.path(copy)).unwrap();
            watch.write("a.csv", csv(&[4]));
        };
        after(rotate, &[3, 4]);
    }
    let said = warnings(|| {
        let mut watch = watch_of_one_file();
        watch.write("a.csv.1", csv(&[1, 2]));
        watch.gives(&[]);
        watch.write("a.csv", csv(&[3]));
        watch.gives(&[3]);
    });
    assert!(said.contains("a.csv.1 begins with the text that"), "{said}");
}

#[test]
fn changes_in_a_file_that_is_being_copied_come_before_those_of_the_next() {
    let (mut watch, text) = (Watch::new(), change(1) + &change(2) + &change(3));
    let line = change(1).len();
    watch.start_on_changes();
    watch.write("1.json", &text[..20]);
    watch.is_quiet_for(20 * INTERVAL);
    watch.append("1.json", &text[20..line + 20]);
    watch.gives_first(&[1]);
    watch.deliver("2.json", change(4));
    watch.is_quiet_for(40 * INTERVAL);
    watch.append("1.json", &text[line + 20..2 * line]);
    watch.gives_first(&[-1, 2]);
    watch.is_quiet_for(40 * INTERVAL);
    watch.append("1.json", text[2 * line..].trim_end());
    watch.gives_first(&[-2, 3, -3, 4]);
}

#[test]
fn changes_in_a_file_that_may_be_a_copy_come_before_those_of_the_next() {
    let mut watch = Watch::new();
    watch.write("a", change(1) + &change(2));
    watch.start_on_changes();
    watch.gives_first(&[1, -1, 2]);
    watch.deliver("a.2", change(1));
    watch.deliver("b", change(4));
    watch.is_quiet_for(40 * INTERVAL);
    watch.append("a.2", change(3));
    watch.gives_first(&[-2, 1, -1, 3, -3, 4]);
}

#[test]
fn rotated_logs_are_read_from_the_oldest_to_the_newest() {
    for [oldest, older] in [["log.10", "log.9"], ["log-20250101", "log-20250102"]] {
        let mut watch = Watch::new();
        watch.write("log", change(1));
        watch.start_on_changes();
        watch.gives_first(&[1]);
        watch.stop();
        watch.append("log", change(2));
        watch.rename("log", oldest);
        watch.write(older, change(3));
        watch.write("log", change(4));
        watch.start_on_changes();
        watch.gives_first(&[-1, 2, -2, 3, -3, 4]);
        watch.append("log", change(5));
        watch.rename("log", "log.1");
        watch.write("log", change(6));
        watch.gives_first(&[-4, 5, -5, 6]);
    }
}

#[test]
fn a_file_that_is_caught_during_a_copy_gives_whole_records() {
    let mut watch = Watch::new();
    watch.write("a.csv", "name,amo");
    watch.start();
    watch.gives(&[]);
    watch.append("a.csv", "unt\r\nAnn,1\r\nBo,12");
    watch.gives(&[1]);
    watch.stop();
    watch.append("a.csv", "345\r");
    watch.start();
    watch.gives(&[]);
    watch.append("a.csv", "\n\"C\r\n");
    watch.gives(&[12345]);
    watch.append("a.csv", "y\",3\r\n");
    watch.gives(&[3]);
}

#[test]
fn a_gzip_file_is_read_as_it_arrives_and_fails_if_it_stays_cut_short() {
    let (mut watch, amounts) = (Watch::new(), (10_000..10_500).collect::<Vec<_>>());
    let (packed, mut given) = (gzip(csv(&amounts)), Vec::new());
    watch.start();
    for piece in packed.chunks(packed.len() / 7) {
        watch.append("a.csv.gz", piece);
        given.extend(std::iter::from_fn(|| watch.next_within(10 * INTERVAL)).map(Result::unwrap));
    }
    assert!(amounts.starts_with(&given));
    watch.gives(&amounts[given.len()..]);
    watch.write("b.csv.gz", &packed[..12]);
    let error = watch.fails().to_string();
    assert!(error.contains("b.csv.gz: cannot read the file as gzip"), "{error}");
}

#[test]
fn a_last_line_without_its_end_is_taken_once_the_file_is_still() {
    let (_warnings, mut watch) = (quietly(), Watch::new());
    watch.write("a.csv", "name,amount\nAnn,1\nBo,12");
    watch.write("b.csv", "name,amount\nCy,34");
    watch.start();
    watch.gives(&[1]);
    watch.gives(&[12, 34]);
    watch.append("b.csv", "\r\nDee,5\r\n");
    watch.gives(&[5]);
    watch.stop();

    watch.append("a.csv", "345\n");
    watch.start();
    let error = watch.fails();
    assert_eq!((error.file(), error.line()), (Some(&*watch.path("a.csv")), Some(3)));
    assert!(error.to_string().contains("had no line end"), "{error}");
    watch.remove("a.csv");
    watch.start();
    watch.gives(&[]);
}

#[test]
fn a_job_goes_on_when_its_bad_file_is_taken_away_and_when_it_comes_back_mended() {
    let (_warnings, mut watch) = (quietly(), Watch::new());
    watch.write("a.csv", csv(&[1]));
    watch.start();
    watch.gives(&[1]);
    watch.stop();
    watch.append("a.csv", "two;Bo\n");
    watch.write("b.csv", "name,amount\nCy,3\n");
    watch.start();
    assert_eq!(watch.fails().line(), Some(3));
    watch.remove("a.csv");
    watch.start();
    watch.gives(&[3]);
    watch.deliver("a.csv", csv(&[1, 2]));
    watch.gives(&[2]);
}

#[test]
fn a_last_line_is_not_made_late_by_the_next_file() {
    let mut watch = Watch::new();
    watch.write("a", r#"{"amount": 1, "ts": "2025-01-01 00:00:01"}"#);
    watch.write("b", "{\"amount\": 2, \"ts\": \"2025-01-01 00:00:02\"}\n");
    watch.append("b", "{\"amount\": 3, \"ts\": \"2025-01-01 00:00:03\"}\n");
    let query = sql!(
        "CREATE TABLE t (amount INT NOT NULL, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH (
           'connector' = 'filesystem', 'path' = :path, 'format' = 'json', 'source.monitor-interval' = '5 ms');
         SELECT amount FROM t ORDER BY ts",
        path: PathBuf = watch.path(""),
    );
    watch.job = Some((query.handle(), query.rows().map(|row| Ok(row?.amount)).boxed()));
    assert_eq!([watch.next().unwrap(), watch.next().unwrap()], [1, 2]);
}

#[test]
fn an_array_of_objects_is_read_as_it_is_written() {
    let mut watch = Watch::new();
    watch.write("a", "[\n  {\"name\": \"Ann\", \"amount\": 1},\n  {\"name\": \"Bo\",\n");
    let files = FileSystem::new(watch.path("")).format(Json::new()).watch(INTERVAL);
    let query = sql!("SELECT amount FROM t", t: Sale = files);
    watch.job = Some((query.handle(), query.rows().map(|row| Ok(row?.amount)).boxed()));
    assert_eq!(watch.next().unwrap(), 1);
    watch.is_quiet_for(20 * INTERVAL);
    watch.append("a", "   \"amount\": 2}\n]\n");
    assert_eq!(watch.next().unwrap(), 2);
}

#[test]
fn a_file_may_be_written_and_the_job_restarted_at_any_byte() {
    let amounts: Vec<_> = (1..=12).map(|number| number * 1111).collect();
    let records = amounts.iter().map(|amount| format!("\"Zoë\r\n𝄞\"\t{amount}\r\n"));
    let text = format!("\u{feff}name\tamount\r\n{}", records.collect::<String>());
    let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [("a", text.as_bytes()), ("a", &utf_16), ("a.gz", &gzip(&utf_16))];
    for (seed, (name, mut rest)) in (0..6).zip(files.into_iter().cycle()) {
        let (mut random, mut watch) = (fastrand::Rng::with_seed(seed), Watch::new());
        let mut given = Vec::new();
        watch.start();
        while let Some(piece) = rest.split_off(..random.usize(1..50).min(rest.len()))
            && !piece.is_empty()
        {
            watch.append(name, piece);
            given
                .extend(std::iter::from_fn(|| watch.next_within(8 * INTERVAL)).map(Result::unwrap));
            if random.bool() {
                let (handle, rows) = watch.job.take().unwrap();
                handle.stop();
                given.extend(block_on(rows.map(Result::unwrap).collect::<Vec<_>>()));
                watch.start();
            }
        }
        assert!(amounts.starts_with(&given), "seed {seed}: {given:?}");
        watch.gives(&amounts[given.len()..]);
    }
}
