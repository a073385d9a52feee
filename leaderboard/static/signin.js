// Signing in and out on a Space, and locking a board again. leaderboard/auth/signin.py explains the frame's key.
(() => {
  const reload = () => window.dispatchEvent(new Event("site:reload"));
  const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  let waiting;

  function awaitSignIn(key, deadline) {
    clearTimeout(waiting);
    waiting = setTimeout(async () => {
      if ((await post("login/frame", { key }))?.status === 204) reload();
      else if (Date.now() < deadline) awaitSignIn(key, deadline);
    }, 1500);
  }

  document.addEventListener("click", async (event) => {
    if (event.target.closest?.("#sign-out")) return post("logout", {}).then(reload);
    if (event.target.closest?.("#lock")) return post("_site/lock", {}).then(reload);
    const link = event.target.closest?.("a.sign-in");
    if (!link || window.top === window) return;
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const address = new URL(link.href);
    address.searchParams.set("frame", key);
    Object.assign(link, { href: address, target: "_blank" });
    awaitSignIn(key, Date.now() + 900_000);
  });
})();
