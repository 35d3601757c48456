//! Keeps the ten best players of a running tournament, which a second task reads.

use futures::SinkExt;
use typed_table::prelude::*;

#[derive(Table)]
struct Player {
    #[table(primary_key)]
    id: i32,
    name: String,
}

#[derive(Table)]
struct Score {
    player: i32,
    points: i64,
}

const NAMES: [&str; 14] = [
    "Ada", "Bo", "Chen", "Dara", "Emil", "Fatima", "Gus", "Hana", "Ivo", "Jun", "Kai", "Lena",
    "Mo", "Noor",
];

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let players = (0..).zip(NAMES).map(|(id, name)| Player { id, name: name.into() });
    let (mut scorer, scores) = futures::channel::mpsc::channel(64);
    let (mut board, job) = sql!(
        "SELECT ROW_NUMBER() OVER (ORDER BY total DESC) AS place, name, total
         FROM (SELECT p.id, p.name, SUM(s.points) AS total
               FROM scores AS s JOIN players AS p ON s.player = p.id
               GROUP BY p.id, p.name)
         QUALIFY place <= 10",
        players: Player = players,
        scores: Score = scores,
    )
    .materialize();
    let job = tokio::spawn(job);

    let reader = tokio::spawn(async move {
        let mut leader = None;
        while board.changed().await? {
            let first = board.get(1i64).map(|row| row.name);
            if first != leader {
                println!("{} leads", first.as_deref().unwrap_or("nobody"));
                leader = first;
            }
        }
        for row in board.rows() {
            println!("{:>2}. {:<8}{:>7}", row.place, row.name, row.total);
        }
        Ok::<_, typed_table::Error>(())
    });

    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..10_000 {
        let player = random.i32(0..NAMES.len() as i32);
        scorer.send(Score { player, points: random.i64(1..100) }).await?;
    }
    // The query ends with its last input, and the reader with the query.
    drop(scorer);
    job.await??;
    Ok(reader.await??)
}
