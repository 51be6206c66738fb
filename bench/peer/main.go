// The peer: mesos-go doing what the benchmark asks of mesos-ts.
//
//	peer decode FILE       reads a scheduler's stream, and prints the time and a checksum
//	peer acknowledge URL   subscribes, and acknowledges updates until it is ended
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	mesos "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/extras/scheduler/callrules"
	"github.com/mesos/mesos-go/api/v1/lib/extras/scheduler/controller"
	"github.com/mesos/mesos-go/api/v1/lib/extras/scheduler/eventrules"
	"github.com/mesos/mesos-go/api/v1/lib/extras/store"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli"
	"github.com/mesos/mesos-go/api/v1/lib/httpcli/httpsched"
	"github.com/mesos/mesos-go/api/v1/lib/recordio"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"
)

// checksum reads the same fields as bench/programs/decode.ts.
func checksum(event *scheduler.Event) (sum int) {
	offers := event.GetOffers().GetOffers()
	for i := range offers {
		offer := &offers[i]
		sum += len(offer.ID.Value) + len(offer.AgentID.Value) + len(offer.Hostname)
		for j := range offer.Resources {
			sum += len(offer.Resources[j].Name) + int(offer.Resources[j].GetScalar().GetValue())
		}
		for j := range offer.Attributes {
			sum += len(offer.Attributes[j].Name) + len(offer.Attributes[j].GetText().GetValue())
		}
	}
	if event.Update != nil {
		status := &event.Update.Status
		sum += len(status.TaskID.Value) + len(status.GetAgentID().GetValue()) + len(status.UUID)
		sum += len(status.GetMessage()) + len(status.GetContainerStatus().GetContainerID().GetValue())
		if status.GetState() == mesos.TASK_RUNNING && status.GetSource() == mesos.SOURCE_EXECUTOR && status.GetTimestamp() > 0 {
			sum++
		}
	}
	return sum
}

func decode(path string) {
	file, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	started, sum := time.Now(), 0
	for records := recordio.NewReader(file); ; {
		record, err := records.ReadFrame()
		if err == io.EOF {
			break
		}
		var event scheduler.Event
		if err == nil {
			err = event.Unmarshal(record)
		}
		if err != nil {
			log.Fatal(err)
		}
		sum += checksum(&event)
	}
	fmt.Printf("{\"ms\": %f, \"checksum\": %d}\n", time.Since(started).Seconds()*1000, sum)
}

func acknowledge(master string) {
	id := store.NewInMemorySingleton()
	client := httpsched.NewCaller(httpcli.New(httpcli.Endpoint(master + "/api/v1/scheduler")))
	caller := callrules.New(callrules.WithFrameworkID(store.GetIgnoreErrors(id))).Caller(client)
	rules := eventrules.New(controller.TrackSubscription(id, 0), controller.AckStatusUpdates(caller))
	log.Fatal(controller.Run(
		context.Background(),
		&mesos.FrameworkInfo{User: "root", Name: "peer"},
		caller,
		controller.WithEventHandler(rules),
		controller.WithFrameworkID(store.GetIgnoreErrors(id)),
	))
}

func main() {
	map[string]func(string){"decode": decode, "acknowledge": acknowledge}[os.Args[1]](os.Args[2])
}
