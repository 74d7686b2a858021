import io

import docx

from brain.memory.extraction.outline import read_lines
from tests.connectors.reading import read


def test_a_reviewers_comment_is_not_what_the_document_states():
    document = docx.Document()
    document.add_comment(document.add_paragraph("The bonus is 10%.").runs, "We decided on 6%.", author="Ana")
    document.save(content := io.BytesIO())
    lines = read_lines(enumerate(read("a.docx", content.getvalue()).passages))
    assert [line.text for line in lines] == ["The bonus is 10%."]
