"""Cutting subtitles for an update. A cue's times and its text are apart, so that either can change alone."""

from latentmt.documents.editing import Lines
from latentmt.documents.paragraph_spans import Paragraph, cut_at
from latentmt.documents.subtitles.cue_lines import Cue, utterances


def cue_paragraphs(text: str, lines: Lines, cues: list[Cue]) -> list[Paragraph]:
    # The cues of one sentence are translated together, so each depends on all of them.
    sentences = {row: ranges for ranges in utterances(lines.rows, cues) for rows in ranges for row in rows}
    edges = {row for cue in cues for row in (cue.rows.start - 1, cue.rows.start, cue.rows.stop)}
    paragraphs = []
    for one in cut_at(text, [lines.starts[row] for row in edges]):
        first, last = lines.row_at(one.start), lines.row_at(one.end - 1)
        together = [rows for row in (first, last) for rows in sentences.get(row, [])]
        if together:
            words = [lines.rows[row].strip() for rows in together for row in rows]
            rows = range(together[0].start, together[-1].stop)
            paragraphs.append(one._replace(identity="\n".join([one.identity, *words]), rows=rows))
        elif not one.identity.lstrip("\ufeff").isdigit():
            paragraphs.append(one)
    return paragraphs
