// node halve_with_sharp.cjs JOBS.json: each job is {input, output, width, height, color, adaptive}.
const sharp = require("sharp");

const jobs = require(process.argv[2]);

async function worker() {
  for (let job; (job = jobs.shift()); ) {
    let image = sharp(job.input);
    if (job.color) image = image.pipelineColourspace("scrgb");
    image = image.resize(job.width, job.height, { fit: "fill", fastShrinkOnLoad: false });
    await image.png({ adaptiveFiltering: job.adaptive }).toFile(job.output);
  }
}

for (let i = 0; i < require("os").availableParallelism(); i++) worker();
