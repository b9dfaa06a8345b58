"""Every call of CompreFace's SDK, and every face call of deepstack-python, against facespan."""

import io
import os
import unittest
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import requests
from compreface import CompreFace
from deepstack.core import DeepstackException, DeepstackFace, get_recognized_faces
from PIL import Image

URL = os.environ["FACESPAN_URL"]
HOST, PORT = urlsplit(URL).hostname, urlsplit(URL).port
PHOTOS = Path(os.environ["FACESPAN_TEST_ASSETS"], "data/photos")
# B stands to the right of A in BOTH.
A, A_AGAIN, B, BOTH = (
    str(PHOTOS / f"{name}.jpg") for name in ("obama", "obama3", "biden", "two_people")
)


def read(path):
    return Path(path).read_bytes()


def no_face():
    file = io.BytesIO()
    Image.linear_gradient("L").save(file, "PNG")
    return file.getvalue()


def key_for_a_new_gallery():
    response = requests.post(
        f"{URL}/v1/keys",
        headers={"Authorization": f"Bearer {os.environ['FACESPAN_API_KEY']}"},
        json={"role": "admin", "gallery": uuid.uuid4().hex},
        timeout=30,
    )
    return response.json()["key"]


def left_to_right(faces):
    return sorted(faces, key=lambda face: face.get("box", face)["x_min"])


class CompreFaceSdk(unittest.TestCase):
    def setUp(self):
        self.key = key_for_a_new_gallery()
        self.sdk = CompreFace(f"http://{HOST}", str(PORT), {"det_prob_threshold": 0.8})
        self.recognition = self.sdk.init_face_recognition(self.key)
        self.examples = self.recognition.get_face_collection()
        self.subjects = self.recognition.get_subjects()

    def assert_first_alone_matches(self, first, second):
        self.assertGreaterEqual(first["similarity"], 0.6)
        self.assertLess(second["similarity"], 0.4)

    def test_subjects(self):
        self.assertEqual(self.subjects.list(), {"subjects": []})
        for name in ("Ada L", "Zoë", "Bob"):
            self.assertEqual(self.subjects.add(name), {"subject": name})
        self.assertEqual(self.subjects.add("Bob")["code"], 43)
        self.assertEqual(self.subjects.update("Ada L", "Ada"), {"updated": True})
        self.assertEqual(self.subjects.delete("Zoë"), {"subject": "Zoë"})
        self.assertEqual(self.subjects.delete("Zoë")["code"], 42)
        self.assertEqual(self.subjects.list(), {"subjects": ["Ada", "Bob"]})
        self.assertEqual(self.subjects.delete_all(), {"deleted": 2})
        self.assertEqual(self.subjects.list(), {"subjects": []})

    def test_examples(self):
        added = [
            self.examples.add(A, "A a"),
            self.examples.add(read(A_AGAIN), "A a", {"det_prob_threshold": 0.8}),
            self.examples.add(B, "B"),
        ]
        self.assertEqual([example["subject"] for example in added], ["A a", "A a", "B"])
        self.assertEqual(len({uuid.UUID(example["image_id"]) for example in added}), 3)
        self.assertEqual(self.examples.add(BOTH, "C")["code"], 31)
        self.assertEqual(self.examples.add(no_face(), "C")["code"], 28)
        self.assertEqual(self.examples.list()["faces"], added)
        self.assertEqual(self.examples.delete(added[2]["image_id"]), added[2])
        self.assertEqual(self.examples.delete(added[2]["image_id"])["code"], 44)
        self.assertEqual(self.examples.delete_all("A a"), {"deleted": 2})
        self.assertEqual(self.examples.list()["total_elements"], 0)
        self.assertEqual(self.subjects.list(), {"subjects": ["B"]})

    def test_recognize(self):
        self.assertEqual(self.recognition.recognize(A)["result"][0]["subjects"], [])
        self.examples.add(A, "A")
        known, stranger = left_to_right(self.recognition.recognize(BOTH)["result"])
        self.assert_first_alone_matches(known["subjects"][0], stranger["subjects"][0])
        self.assertEqual(set(known), {"box", "subjects"})

        self.examples.add(B, "B")
        plugins = "age,gender,mask,landmarks,calculator"
        options = {"prediction_count": 5, "status": True, "face_plugins": plugins}
        answer = self.recognition.recognize(A_AGAIN, options)
        (face,) = answer["result"]
        self.assertEqual([candidate["subject"] for candidate in face["subjects"]], ["A", "B"])
        self.assert_first_alone_matches(*face["subjects"])
        self.assertEqual(set(face), {"box", "subjects", "landmarks", "embedding", "execution_time"})
        self.assertEqual(set(answer["plugins_versions"]), {"detector", "calculator"})
        self.assertEqual(self.recognition.recognize(no_face())["code"], 28)

    def test_verify_against_an_example(self):
        example = self.examples.add(A, "A")
        faces = self.examples.verify(BOTH, example["image_id"])["result"]
        self.assert_first_alone_matches(*left_to_right(faces))
        self.assertEqual(faces[0]["subject"], "A")
        self.assertEqual(self.examples.verify(A, str(uuid.uuid4()))["code"], 44)

    def test_verify_two_photos(self):
        verification = self.sdk.init_face_verification(self.key)
        (result,) = verification.verify(A, read(BOTH))["result"]
        self.assertGreater(result["source_image_face"]["box"]["probability"], 0.8)
        self.assert_first_alone_matches(*left_to_right(result["face_matches"]))
        self.assertEqual(verification.verify(BOTH, A)["code"], 31)

    def test_detect(self):
        detection = self.sdk.init_face_detection(self.key)
        faces = detection.detect(BOTH, {"face_plugins": "landmarks"})["result"]
        self.assertEqual([len(face["landmarks"]) for face in faces], [5, 5])
        for face in faces:
            box = face["box"]
            for x, y in face["landmarks"]:
                self.assertTrue(box["x_min"] < x < box["x_max"] and box["y_min"] < y < box["y_max"])
        self.assertEqual(detection.detect(BOTH, {"limit": 1})["result"], [{"box": faces[0]["box"]}])

    def test_a_wrong_key(self):
        recognition = self.sdk.init_face_recognition(str(uuid.uuid4()))
        self.assertEqual(recognition.recognize(A)["code"], 10)


class DeepstackPython(unittest.TestCase):
    def setUp(self):
        self.face = DeepstackFace(HOST, PORT, key_for_a_new_gallery(), timeout=60)

    def names(self, photo):
        return [face["userid"] for face in left_to_right(self.face.recognize(photo))]

    def test_detect(self):
        left, right = left_to_right(self.face.detect(read(BOTH)))
        self.assertEqual(set(left), {"confidence", "x_min", "y_min", "x_max", "y_max"})
        self.assertLess(left["x_max"], right["x_min"])
        self.assertEqual(self.face.detect(no_face()), [])

    def test_register_recognize_and_list(self):
        self.assertEqual(self.face.get_registered_faces(), [])
        self.assertEqual(self.names(read(A)), ["unknown"])
        self.assertEqual(self.face.register("Zoë A", read(A)), "face added")
        with self.assertRaisesRegex(DeepstackException, "400"):
            self.face.register("Nobody", no_face())
        self.assertEqual(self.face.get_registered_faces(), ["Zoë A"])
        self.assertEqual(self.names(read(BOTH)), ["Zoë A", "unknown"])
        percent = get_recognized_faces(self.face.recognize(read(A_AGAIN)))
        self.assertGreaterEqual(percent["Zoë A"], 60)
        self.assertEqual(self.names(no_face()), [])

    def test_a_wrong_key(self):
        with self.assertRaisesRegex(DeepstackException, "401"):
            DeepstackFace(HOST, PORT).recognize(read(A))


if __name__ == "__main__":
    unittest.main()
