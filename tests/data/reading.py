"""Reading a file as its user does."""

from dataclasses import replace

from core import ReadOptions, read_table


def read(source, **options):
    return read_table(source.encode() if isinstance(source, str) else source, ReadOptions(**options))


def column(cells, name="v", **options):
    """A comma-separated file with these cells, beside a column of numbers."""
    return read(
        "".join(f"{cell},{at * at % 7}.5\n" for at, cell in enumerate(cells)).join([f"{name},x\n", ""]),
        **options,
    )


def levels(data, name="v"):
    return data.frame[name].cat.categories.tolist()


def asked(data):
    return [question.note.text for question in data.questions if not question.is_offer]


def answered(source, label, **options):
    """The file read again, after choosing the answer with this in its label."""
    answers = [answer for question in read(source, **options).questions for answer in question.answers]
    [chosen, *_] = (answer for answer in answers if label in answer.label)
    return read(source, **vars(replace(ReadOptions(**options), **chosen.changes)))
