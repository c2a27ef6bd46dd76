"""Makes up eye trackers' exports, as lines. Each observer sees each picture once."""

import random
from collections.abc import Iterator

PICTURES = [f"picture{number}.jpg" for number in range(20)]
WIDTH, HEIGHT = 1024, 768  # Of the pictures, and of the screen.
FIXATIONS = 20  # In a trial.
PERIOD_MS, DURATION_MS = 250, 220
TRIAL_MS = FIXATIONS * PERIOD_MS
TOBII_COLUMNS = (
    "Recording timestamp,Participant name,Gaze point X,Gaze point Y,Pupil diameter left,"
    "Pupil diameter right,Validity left,Validity right,Eye movement type,Eye movement type index,"
    "Gaze event duration,Fixation point X,Fixation point Y,Presented Media name,"
    "Presented Media position X (DACSpx),Presented Media position Y (DACSpx),Presented Media width,"
    "Presented Media height,Recording resolution width,Recording resolution height"
)


def fixations(trials: int) -> Iterator[tuple[str, str, int, float, float]]:
    """The observer, the picture, the time on one clock, x and y."""
    draw = random.Random(0)
    for trial in range(trials):
        observer, picture = divmod(trial, len(PICTURES))
        for time in range(trial * TRIAL_MS, (trial + 1) * TRIAL_MS, PERIOD_MS):
            x, y = (round(draw.uniform(2, side - 2), 1) for side in (WIDTH, HEIGHT))
            yield f"P{observer}", PICTURES[picture], time, x, y


def plain_table(trials: int) -> Iterator[str]:
    yield "image,x,y,observer,onset_ms,duration_ms"
    for observer, picture, time, x, y in fixations(trials):
        yield f"{picture},{x},{y},{observer},{time % TRIAL_MS},{DURATION_MS}"


def tobii(trials: int) -> Iterator[str]:
    """Pro Lab's data export, with a row for each sample at 100 Hz."""
    yield TOBII_COLUMNS.replace(",", "\t")
    for index, (observer, picture, start, x, y) in enumerate(fixations(trials), 1):
        gaze = f"{observer}\t{x:.0f}\t{y:.0f}\t3.412\t3.387\tValid\tValid"
        fixation = f"Fixation\t{index}\t{DURATION_MS}\t{x:.0f}\t{y:.0f}"
        saccade = f"Saccade\t{index}\t{PERIOD_MS - DURATION_MS}\t\t"
        media = f"{picture}\t0\t0\t{WIDTH}\t{HEIGHT}\t{WIDTH}\t{HEIGHT}"
        for time in range(0, PERIOD_MS, 10):
            yield f"{start + time}\t{gaze}\t{fixation if time < DURATION_MS else saccade}\t{media}"


def eyelink(trials: int) -> Iterator[str]:
    """An ASC, with samples at 500 Hz."""
    yield f"** CONVERTED FROM study.edf\nMSG\t0 DISPLAY_COORDS 0 0 {WIDTH - 1} {HEIGHT - 1}"
    for _, picture, start, x, y in fixations(trials):
        if start % TRIAL_MS == 0:
            yield f"MSG\t{start} TRIALID {start // TRIAL_MS}"
            yield f"START\t{start} \tLEFT\tSAMPLES\tEVENTS"
            yield f"MSG\t{start} !V IMGLOAD FILL {picture}"
        yield f"SFIX L   {start}"
        sample = f"\t{x:7}\t{y:7}\t  900.0\t..."
        yield "\n".join(f"{time}{sample}" for time in range(start, start + PERIOD_MS, 2))
        yield f"EFIX L   {start}\t{start + DURATION_MS - 2}\t{DURATION_MS}\t{x:7}\t{y:7}\t    900"
        if (start + PERIOD_MS) % TRIAL_MS == 0:
            yield f"END\t{start + PERIOD_MS - 1}"
