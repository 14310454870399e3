// The index's state in the header, kept up to date.

import { call } from "./api.js";

const count = (number) => number.toLocaleString("en");

function show(status) {
  const languages = Object.keys(status.languages).length;
  document.getElementById("holdings").textContent = [
    `${count(status.articles)} articles in ${languages} language${languages === 1 ? "" : "s"}`,
    status.backlog && `${count(status.backlog)} waiting`,
    status.quarantined && `${count(status.quarantined)} quarantined`,
  ].filter(Boolean).join(" · ");
  const job = status.reindex;
  const line = document.getElementById("reindex");
  line.hidden = !job;
  if (!job) return;
  const left = job.running && job.seconds_left ? `, ${Math.ceil(job.seconds_left / 60)} min left` : "";
  line.firstChild.textContent = `Reindex ${job.running ? job.stage.toLowerCase() : "stopped"}${left}`;
  Object.assign(line.lastChild, { max: job.total || 1, value: job.done, title: job.model });
}

export function watchStatus(onStatus) {
  async function look(quietly) {
    let isBusy = false;
    try {
      const status = await call("status", { quietly });
      show(status);
      onStatus(status);
      isBusy = status.reindex || status.backlog;
    } catch {
      document.getElementById("holdings").textContent = "Status unavailable";
    }
    setTimeout(look, isBusy ? 2000 : 10000, true);
  }
  look(false);
}
