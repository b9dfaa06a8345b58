// Enrols one photo and names the faces in another: node identify.mjs NAME PHOTO PROBE
import { readFile } from "node:fs/promises";
import { argv, env } from "node:process";

const [name = "", photo = "", probe = ""] = argv.slice(2);

/** @type {(path: string, file: string) => Promise<any>} */
const post = async (path, file) => {
  const response = await fetch(`${env.FACESPAN_URL}/v1/galleries/staff${path}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${env.FACESPAN_API_KEY}` },
    body: await readFile(file),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
};

await post(`/subjects/${encodeURIComponent(name)}/faces`, photo);

const { faces } = await post("/identify", probe);
for (const face of faces) console.log(face.subject ?? "unknown");
