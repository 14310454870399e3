// Calls to the API. Where it wants a key, the user is asked once.

let asking = null;

function askForKey() {
  const dialog = document.getElementById("sign-in");
  asking ??= new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      const key = dialog.querySelector("input").value;
      if (key) sessionStorage.setItem("key", key);
      dialog.querySelector("form").reset();
      asking = null;
      resolve(Boolean(key));
    }, { once: true });
    dialog.showModal();
  });
  return asking;
}

export async function call(path, { body, signal, quietly } = {}) {
  const key = sessionStorage.getItem("key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(`v1/${path}`, { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal });
  if (reply.status === 401 && !quietly && await askForKey()) return call(path, { body, signal });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

export const getArticle = (id, signal) => call(`articles/${encodeURIComponent(id)}`, { signal });
