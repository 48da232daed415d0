package window_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
)

func in(zone, schedule string, duration fleetv1.Duration) fleetv1.Windows {
	return fleetv1.Windows{{Schedule: schedule, Duration: duration, TimeZone: zone}}
}

func TestFor(t *testing.T) {
	const berlin = "Europe/Berlin"
	nightly := in(berlin, "0 22 * * *", "2h")
	halfPastTwo := in(berlin, "30 2 * * *", "20m")
	type lists = []fleetv1.Windows
	for name, tc := range map[string]struct {
		lists      lists
		now, until string
	}{
		"no windows":   {lists{nil}, "2027-01-04T12:00:00Z", "open"},
		"just before":  {lists{nightly}, "2027-01-04T20:59:59Z", "2027-01-04T22:00:00+01:00"},
		"at its start": {lists{nightly}, "2027-01-04T21:00:00Z", "open"},
		"at its end":   {lists{nightly}, "2027-01-04T23:00:00Z", "2027-01-05T22:00:00+01:00"},
		"in summer":    {lists{nightly}, "2027-07-04T20:00:00Z", "open"},
		"UTC is the default": {
			lists{in("", "0 22 * * *", "1h")}, "2027-07-04T20:00:00Z", "2027-07-04T22:00:00Z",
		},
		"a skipped start":            {lists{halfPastTwo}, "2027-03-28T00:00:00Z", "2027-03-28T03:30:00+02:00"},
		"a repeated start":           {lists{halfPastTwo}, "2027-10-31T00:40:00Z", "open"},
		"its repetition":             {lists{halfPastTwo}, "2027-10-31T01:40:00Z", "2027-11-01T02:30:00+01:00"},
		"a duration is elapsed time": {lists{in(berlin, "0 1 * * *", "2h")}, "2027-03-28T01:59:00Z", "open"},
		"a weekend":                  {lists{in(berlin, "0 0 * * sat", "48h")}, "2027-01-03T22:00:00Z", "open"},
		"either of a list":           {lists{append(nightly, halfPastTwo...)}, "2027-01-04T01:35:00Z", "open"},
		"both lists": {
			lists{nightly, in("", "30 21 * * 3", "4h")}, "2027-01-04T21:00:00Z", "2027-01-06T21:30:00Z",
		},
		"never both":      {lists{nightly, halfPastTwo}, "2027-01-04T21:00:00Z", "never"},
		"an invalid zone": {lists{in("Mars", "* * * * *", "1h")}, "2027-01-04T21:00:00Z", "never"},
	} {
		t.Run(name, func(t *testing.T) {
			now, err := time.Parse(time.RFC3339, tc.now)
			require.NoError(t, err)
			wait := window.For(now, tc.lists...)
			switch tc.until {
			case "open":
				require.Zero(t, wait)
			case "never":
				require.Equal(t, window.Wait{Closed: true}, wait)
			default:
				require.Equal(t, tc.until, wait.Until.Format(time.RFC3339))
			}
		})
	}
}

func TestADailyWindowOpensOnceEachDayOfTheYear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, zone := range []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata"} {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		for hour := range 5 {
			minute := random.IntN(60)
			daily := in(zone, fmt.Sprint(minute, " ", hour, " * * *"), "10m")
			now := time.Date(2026, 12, 31, 12, 0, 0, 0, location)
			for day := 1; day <= 365; day++ {
				opens := window.For(now, daily).Until
				require.Equal(t, day, opens.In(location).YearDay(), "%v", daily)
				require.False(t, window.For(opens.Add(9*time.Minute), daily).Closed, "%v at %s", daily, opens)
				now = opens.Add(10 * time.Minute)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	for given, field := range map[fleetv1.Window]string{
		{Schedule: " 0  22 * * MON-FRI ", Duration: "1h"}:                 "",
		{Schedule: "0 0 29 2 *", Duration: "1h"}:                          "",
		{Schedule: "0 0 30 2 *", Duration: "1h"}:                          "schedule",
		{Schedule: "@every 1h", Duration: "1h"}:                           "schedule",
		{Schedule: "0 0 22 * * *", Duration: "1h"}:                        "schedule",
		{Schedule: "0 24 * * *", Duration: "1h"}:                          "schedule",
		{Schedule: "0 22 * * *", Duration: "0s"}:                          "duration",
		{Schedule: "0 22 * * *", Duration: "1h", TimeZone: "Local"}:       "timeZone",
		{Schedule: "0 22 * * *", Duration: "1h", TimeZone: "Europe/Bonn"}: "timeZone",
	} {
		invalid, err := window.Check(given)
		require.Equal(t, field, invalid, "%v: %v", given, err)
	}
}
