"""A client that openapi-python-client made from openapi.yaml, against facespan."""

import base64
import io
import os
import unittest
from pathlib import Path

from facespan_client import AuthenticatedClient
from facespan_client.api.faces import enrol
from facespan_client.api.recognition import identify
from facespan_client.models import Code, EnrolFilesBody, Inputs, Pipeline
from facespan_client.types import File

PHOTOS = Path(os.environ["FACESPAN_TEST_ASSETS"], "data/photos")
client = AuthenticatedClient(os.environ["FACESPAN_URL"], token=os.environ["FACESPAN_API_KEY"])


def photo(name):
    return File(io.BytesIO((PHOTOS / f"{name}.jpg").read_bytes()), file_name=name)


class GeneratedClient(unittest.TestCase):
    def test_photos_as_a_form_as_bytes_and_as_json(self):
        form = EnrolFilesBody(files=[photo("obama"), photo("obama3")])
        enrolled = enrol.sync("photos", "Zoë/A", client=client, body=form)
        self.assertEqual((enrolled.subject, len(enrolled.faces)), ("Zoë/A", 2))

        encoded = Inputs(image=base64.b64encode(photo("two_people").payload.read()).decode())
        for body in (photo("two_people"), encoded):
            faces = identify.sync("photos", client=client, body=body).faces
            faces.sort(key=lambda face: face.box.x)
            self.assertEqual([face.subject for face in faces], ["Zoë/A", None])
            self.assertGreater(faces[0].candidates[0].score, faces[0].threshold)

    def test_vectors(self):
        body = Inputs(vector=[1.0, 0.0, 2.0])
        enrol.sync("vectors", "Ada", client=client, body=body, pipeline=Pipeline.VECTOR)
        (face,) = identify.sync("vectors", client=client, body=body).faces
        self.assertEqual((face.subject, face.box), ("Ada", None))

    def test_a_refusal(self):
        problem = enrol.sync("photos", "Both", client=client, body=photo("two_people"))
        self.assertEqual((problem.code, len(problem.boxes)), (Code.SEVERAL_FACES, 2))


if __name__ == "__main__":
    unittest.main()
